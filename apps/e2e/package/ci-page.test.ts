import { expect, test } from "bun:test"
import { readdirSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { bin, call, git, sandbox, write } from "../../../test/world.js"
import { station } from "../reliability/station.js"
import { checkout } from "./machine.js"

const [, script] = /```sh\n(.*?)```/s.exec(readFileSync(join(checkout, "docs/ci.md"), "utf8"))

test.each([
  ["a fix is pushed", [write("a.txt", "fixed\n")], 0, 1],
  ["a failure is not", [write("a.txt", "no\n")], 1, 0],
  ["a question is not left waiting", [call("ask_user", { question: "Which?" })], 4, 0],
])("with the script in docs/ci.md, %s", async (_, replies, code, pushed) => {
  using s = station(replies)
  writeFiles(s.env.THESEUS_HOME, { "config.yaml": `sandbox: "${sandbox}"` })
  const [clone, OUT, programs] = [scratch(), scratch(), scratch()]
  git(s.repo, "commit", "--allow-empty", "--message=Second")
  git(clone, "clone", "--depth=1", `file://${s.repo}`, ".")
  git(clone, "checkout", "--detach")
  symlinkSync(bin, join(programs, "theseus"))

  const env = { ...s.env, PATH: `${programs}:${s.env.PATH}`, OUT, GOAL: "Fix $(it)", CHECK: "grep -q fixed a.txt" }
  expect(await Bun.spawn(["sh", "-c", script], { cwd: clone, env, stdout: "ignore", stderr: "ignore" }).exited).toBe(
    code,
  )
  expect(readdirSync(OUT).sort()).toEqual(["capsule.jsonl", "mission.json", "report.md"])
  expect(readFileSync(join(OUT, "capsule.jsonl"), "utf8")).toContain('"mission.close"')
  expect(git(s.repo, "branch", "--list", "theseus/*").split("\n").filter(Boolean)).toHaveLength(pushed)
})
