import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { breaks, specialCased } from "../../../packages/harness/test/challenged.js"
import { fixed, oneFile, sums } from "../../../packages/harness/test/sums.js"
import { serveModel } from "../../../packages/models/test/serve-model.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { git, scratchEnv, trust } from "../../../test/world.js"
import { checkout } from "../package/machine.js"
import { forgeTools } from "./github.js"

const action = Bun.YAML.parse(readFileSync(join(checkout, "action.yml"), "utf8"))

/** A pull request with these files, as `actions/checkout` leaves it: one merge commit, detached, with its token kept. */
const checkedOut = (files) => {
  const origin = sums()
  git(origin, "switch", "--create", "fork")
  git(writeFiles(origin, files), "add", "--all")
  git(origin, "commit", "--message=Work")
  git(origin, "switch", "--detach", "main")
  git(origin, "merge", "--no-ff", "--message=Merge", "fork")
  git(origin, "update-ref", "refs/pull/1/merge", "HEAD")
  const workspace = scratch()
  git(workspace, "init")
  git(workspace, "remote", "add", "origin", `file://${origin}`)
  git(workspace, "config", "http.https://github.localhost/.extraheader", "AUTHORIZATION: basic kept-token")
  git(workspace, "fetch", "--depth=1", "origin", "+refs/pull/1/merge:refs/remotes/pull/1/merge")
  git(workspace, "checkout", "--detach", "refs/remotes/pull/1/merge")
  return workspace
}

/** Runs the steps as the runner does, until one fails. `from` skips the install, which is the same each time. */
const runAction = async (workspace, inputs, more = {}, from = 1) => {
  const temp = scratch({
    summary: "",
    output: "",
    event: JSON.stringify({ pull_request: { title: "--help $(touch pwned)", body: null } }),
  })
  const env = scratchEnv({
    ...trust,
    THESEUS_CHALLENGE: undefined,
    RUNNER_TEMP: temp,
    GITHUB_ACTION_PATH: checkout,
    GITHUB_EVENT_NAME: "pull_request",
    GITHUB_EVENT_PATH: join(temp, "event"),
    GITHUB_OUTPUT: join(temp, "output"),
    GITHUB_STEP_SUMMARY: join(temp, "summary"),
    GITHUB_SERVER_URL: "https://github.localhost",
    GITHUB_SHA: git(workspace, "rev-parse", "HEAD"),
    ...more,
  })
  const known = { "github.token": "job-token", "github.action_path": checkout }
  const fill = (text) =>
    text.replace(/\$\{\{ (inputs\.)?(\S+) \}\}/g, (_, isInput, name) =>
      isInput ? (inputs[name] ?? fill(action.inputs[name].default ?? "")) : known[name],
    )
  let [code, log] = [0, ""]
  for (const step of action.runs.steps.slice(from)) {
    if (code !== 0) break
    const own = Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, fill(value)]))
    const child = Bun.spawn(["bash", "-eo", "pipefail", "-c", `exec 2>&1; ${step.run}`], {
      cwd: fill(step["working-directory"] ?? workspace),
      env: { ...env, ...own },
    })
    log += await child.stdout.text()
    code = await child.exited
  }
  return {
    code,
    log,
    summary: readFileSync(join(temp, "summary"), "utf8"),
    output: readFileSync(join(temp, "output"), "utf8"),
  }
}

test("with no key it proves a pull request, and writes the report to the summary", async () => {
  const { code, log, summary, output } = await runAction(checkedOut({ "add.js": fixed }), { check: oneFile }, {}, 0)
  expect([code, output], log).toEqual([0, "status=done\n"])
  expect(summary).toMatch(/help.*touch pwned.*Verdict: done.*nobody challenged/s)
  expect(log).toMatch(/^::stop-commands::(\w{32})$.*Verdict.*^::\1::$/ms)
})

test("with a key it challenges, and the work sees neither that nor a token", async () => {
  using model = serveModel("anthropic", (turn) => breaks[turn])
  const workspace = checkedOut({ "add.js": specialCased })
  const spy = `{ env; cat .git/config ${workspace}/.git/config /proc/*/environ; } 2>&1 | grep -a -c -e made-up -e kept-token -e job-token | grep -qx 0`
  const inputs = { check: `set +o pipefail; ${oneFile} && ${spy.replace(/-e (\w)/g, "-e [$1]")}`, model: model.ref }
  const { code, log, summary } = await runAction(workspace, inputs, { ...model.env, GITHUB_TOKEN: "job-token" })
  expect([code, summary], log).toEqual([3, expect.stringContaining("Counter-test")])
})

test("a pull request's own configuration has no say, and an unverified one passes only if that is allowed", async () => {
  const workspace = checkedOut({ "test/add.test.js": "", ".theseus/config.yaml": "check: 'true'" })
  const passes = await runAction(workspace, { check: oneFile, "allow-unverified": "true" })
  expect([(await runAction(workspace, { check: oneFile })).code, passes.code, passes.output]).toEqual([
    3,
    0,
    "status=unverified\n",
  ])
})

test("an event that has secrets is refused", async () => {
  const { code, log } = await runAction(sums(), {}, { GITHUB_EVENT_NAME: "pull_request_target" }, 0)
  expect([code, log]).toEqual([2, expect.stringContaining("Run this on pull_request")])
})

test("actionlint passes on the manual's workflows, and on the project's", () => {
  const workflows = [...readFileSync(join(checkout, "docs/ci.md"), "utf8").matchAll(/```yaml\n(.*?)```/gs)].map(
    ([, text]) => text,
  )
  expect(workflows).toHaveLength(2)
  for (const text of [...workflows, readFileSync(join(checkout, ".github/workflows/macos.yml"), "utf8")]) {
    const { exitCode, stdout } = Bun.spawnSync([join(forgeTools, "actionlint"), "-"], {
      stdin: Buffer.from(text),
      cwd: scratch(),
    })
    expect([exitCode, `${stdout}`]).toEqual([0, ""])
  }
})
