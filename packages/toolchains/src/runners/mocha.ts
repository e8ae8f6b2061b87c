import type { Runner } from "./runner.js"

/** Mocha has one reporter at a time, and the check's own is what a person reads. So this listens beside it. */
const hook = String.raw`const { appendFileSync, realpathSync } = require("node:fs")
if (/(^|\/)_?mocha(\.c?js)?$/.test(process.argv[1] ?? "") && !process.env.THESEUS_REPORTED) {
  const loaded = require("node:module").createRequire(realpathSync(process.argv[1]))("mocha")
  const { prototype } = (loaded.default ?? loaded).Runner
  const { emit } = prototype
  const report = __dirname + "/mocha-" + require("node:crypto").randomUUID() + ".tap"
  const say = (line) => appendFileSync(report, line + "\n")
  let [count, runner] = [0]
  const result = (word, test, note) =>
    say(word + " " + ++count + " - " + test.titlePath().join(" > ").replace(/[\\#]/g, "\\$&").replace(/\s/g, " ") + note)
  prototype.emit = function (event, test) {
    // A run that a test starts, in this process or another, is that test's business.
    if (event === "start" && !runner) (runner = this), (process.env.THESEUS_REPORTED = "1"), say("TAP version 14")
    if (this !== runner) return emit.apply(this, arguments)
    if (event === "pass") result("ok", test, "")
    if (event === "pending") result("ok", test, " # SKIP")
    if (event === "fail" && test.type === "hook") say("Bail out! " + test.fullTitle())
    else if (event === "fail") result("not ok", test, "")
    if (event === "end") say("1.." + count)
    return emit.apply(this, arguments)
  }
}
`

export const mocha: Runner = {
  hooks: { "mocha.cjs": hook },
  environment: ({ NODE_OPTIONS = "" }, { folder, programs }) =>
    programs.some((program) => /^_?mocha$/.test(program))
      ? { NODE_OPTIONS: `${NODE_OPTIONS} --require ${JSON.stringify(`${folder}/mocha.cjs`)}`.trim() }
      : {},
}
