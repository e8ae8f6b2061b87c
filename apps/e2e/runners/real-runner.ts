import { expect, test } from "bun:test"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import { stripVTControlCharacters } from "node:util"
import { Effect } from "effect"
import type { TestReport } from "../../../packages/toolchains/src/runners/runner.js"
import { emptyTally } from "../../../packages/toolchains/src/runners/tally.js"
import { readTests, runnerEnvironment, toolchainsWith } from "../../../packages/toolchains/src/unlisted.js"
import { scratch } from "../../../test/scratch.js"

const inherited = {
  PATH: `${join(import.meta.dir, "../node_modules/.bin")}:${process.env.PATH}`,
  HOME: scratch(),
  // Version managers find their toolchains through the real home folder.
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
  PYENV_ROOT: process.env.PYENV_ROOT ?? join(homedir(), ".pyenv"),
  GOPROXY: "off",
  GOCACHE: process.env.GOCACHE ?? join(homedir(), ".cache/go-build"),
  CARGO_NET_OFFLINE: "true",
  npm_config_update_notifier: "false",
}

/** Runners that run files at once print them in any order. */
const sorted = (report: TestReport | undefined) =>
  report &&
  Object.fromEntries(Object.entries(report).map(([key, part]) => [key, Array.isArray(part) ? part.toSorted() : part]))

/** With RECORD=1, keeps the output for the unit tests, which need no toolchain. */
const record = (runner: string, name: string, entry: { output: string; report: TestReport | null }) => {
  const file = join(import.meta.dir, `../../../packages/toolchains/src/runners/recorded/${runner}.json`)
  const recorded = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {}
  const output = entry.output
    .replace(/(?<![\w.])(?:\.\.)?(?:\/[\w.@+-]+){2,}\/(?=[\w.@+-])/g, "/elsewhere/")
    .split("\n")
  writeFileSync(file, `${JSON.stringify({ ...recorded, [name]: { output, report: entry.report } }, null, 2)}\n`)
}

export const runTests = async (cwd, command) => {
  const env = {
    ...inherited,
    ...runnerEnvironment(toolchainsWith([]).runners, inherited, { folder: cwd, programs: [], has: () => false }),
  }
  const child = Bun.spawn(["bash", "-c", `exec 2>&1; ${command}`], { cwd, env, stdin: "ignore" })
  const text = stripVTControlCharacters(await child.stdout.text())
  const output = text.replaceAll(`${cwd}/`, "").replaceAll(cwd, ".")
  const report = await Effect.runPromise(readTests(toolchainsWith([]).runners, output))
  return { output, report }
}

type Reads = (name: string, command: string, expected: Partial<TestReport> | undefined) => void

/** Declares tests that run a command in one project and compare the report. What `expected` leaves out is empty, but for the skipped. */
export const project = (runner: string, files: Readonly<Record<string, string>>): Reads => {
  const cwd = scratch(files)
  return (name, command, expected) =>
    test(name, async () => {
      const { output, report } = await runTests(cwd, command)
      expect(sorted(report), output).toEqual(
        sorted(expected && { ...emptyTally(), skippedNames: report?.skippedNames, ...expected }),
      )
      if (process.env.RECORD) record(runner, name, { output, report: report ?? null })
    }, 180_000)
}
