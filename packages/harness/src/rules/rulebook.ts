import { join, posix } from "node:path"
import { Effect, FileSystem } from "effect"
import type { Repository } from "#workspace"
import { refuse, type TaskGen } from "../errors.js"
import { lineage, type TextFiles, workingFiles } from "../text-files.js"
import { parseRule, type Rule, rulesFolder } from "./rule.js"

/** Scripts and a README may lie beside the rules. Anything else that looks like Markdown was meant for one. */
export const isMeantToBeRead = (file: string): boolean =>
  /\.(md|mdc|mdx|markdown|md\.txt)$/i.test(file) && !/(^|\/)(readme\.|\.)[^/]*$/i.test(file)

/** The rules of the root, and of each folder down to `folder`. It fails on any that could not be enforced. */
export const readRules = Effect.fnUntraced(function* (tree: TextFiles, folder: string): TaskGen<ReadonlyArray<Rule>> {
  const rules: Array<Rule> = []
  for (const owner of lineage(folder)) {
    for (const fileName of (yield* tree.list(posix.join(owner, rulesFolder))).filter(isMeantToBeRead)) {
      const file = posix.join(owner, rulesFolder, fileName)
      if (!/^[^/]+\.md$/i.test(fileName))
        return yield* refuse("config", `${file} would not be read. A rule is a .md file directly in ${rulesFolder}.`)
      const markdown = yield* tree.read(file)
      if (markdown === undefined) return yield* refuse("config", `${file} is a link to no file that git keeps.`)
      rules.push(yield* parseRule(owner, fileName, markdown))
    }
  }
  return rules
})

/** The rules that a mission would get if it opened now. */
export const standingRules = Effect.fnUntraced(function* ({ root, folder }: Repository): TaskGen<ReadonlyArray<Rule>> {
  const fs = yield* FileSystem.FileSystem
  const rules = yield* readRules(yield* workingFiles(root), folder)
  for (const directory of lineage(folder).map((owner) => posix.join(owner, rulesFolder))) {
    const onDisk = yield* Effect.orElseSucceed(fs.readDirectory(join(root, directory)), () => [])
    const files = onDisk.filter(isMeantToBeRead).map((fileName) => posix.join(directory, fileName))
    const unseen = files.find((file) => !rules.some((rule) => rule.file.normalize() === file.normalize()))
    if (unseen) {
      const message = `${unseen} is ignored by git or in a submodule, so it would not be enforced. Add it with \`git add --force\`, or move it.`
      return yield* refuse("config", message)
    }
  }
  return rules
})
