import { createHash } from "node:crypto"
import { join, posix } from "node:path"
import { DateTime, Effect, FileSystem, Option, Schema } from "effect"
import { Draft, RuleName } from "#schemas"
import { isWithin } from "#toolchains"
import { listed } from "#wording"
import { Machine, type Repository, userGit } from "#workspace"
import { refuse, type Task, type TaskGen } from "../errors.js"
import { lineage } from "../text-files.js"
import { formatRule, parseRule, rulesFolder } from "./rule.js"

/** On one line, with nothing in it that a person cannot see. */
const Line = Schema.String.check(
  Schema.makeFilter(
    (text) => /^[^\p{C}\p{Zl}\p{Zp}]{1,1000}$/u.test(text) || "Use one line of 1 to 1000 visible characters",
  ),
)

export class Proposal extends Schema.Opaque<Proposal>()(
  Schema.Struct({
    name: RuleName,
    description: Line,
    body: Schema.optionalKey(Schema.String.check(Schema.isMaxLength(10_000))),
    paths: Schema.optionalKey(Schema.Array(Line).check(Schema.isMaxLength(50))),
    check: Schema.optionalKey(Line.annotate({ description: "A command that fails when the rule is broken" })),
  }),
) {}

const mostDrafts = 100

const draftsFolder = (root: string): Task<string> =>
  Machine.useSync(({ home }) => join(home, "drafts", createHash("sha256").update(root).digest("hex").slice(0, 16)))

/** Oldest first. A file that is not a draft is left out, with a warning. */
export const listDrafts = Effect.fnUntraced(function* (root: string): TaskGen<ReadonlyArray<Draft>> {
  const fs = yield* FileSystem.FileSystem
  const folder = yield* draftsFolder(root)
  const files = (yield* fs.exists(folder)) ? yield* fs.readDirectory(folder) : []
  const drafts = yield* Effect.forEach(
    files.filter((file) => /^[^.].*\.json$/.test(file)),
    (file) =>
      fs.readFileString(join(folder, file)).pipe(
        Effect.flatMap(decodeDraft),
        Effect.filterOrFail(({ name }) => file === `${name}.json`),
        // It has just been accepted or rejected.
        Effect.catchReason("PlatformError", "NotFound", () => Effect.succeed([])),
        Effect.catch(() =>
          Effect.as(Effect.logWarning(`${join(folder, file)} cannot be read as a draft. Delete it.`), []),
        ),
      ),
  )
  return drafts.flat().toSorted((a, b) => a.proposedAt.localeCompare(b.proposedAt))
})

const decodeDraft = Schema.decodeUnknownEffect(Schema.fromJsonString(Draft))

/** A draft never changes, so the one that a person has read is the one that they accept. A name in use gets a number. */
export const stageDraft: (repository: Repository, proposal: Proposal, mission: string | null) => Task<Draft> =
  Effect.fnUntraced(function* ({ root, folder }: Repository, proposal: Proposal, mission: string | null) {
    const fs = yield* FileSystem.FileSystem
    const { name, ...given } = yield* Effect.mapError(Schema.decodeUnknownEffect(Proposal)(proposal), ({ message }) =>
      refuse("usage", message),
    )
    const markdown = formatRule({ paths: [], check: null, body: "", ...given })
    const { description, paths, check, body } = yield* parseRule(folder, `${name}.md`, markdown)
    const terms = { folder, description, paths, check, body }

    const staged = yield* listDrafts(root)
    const twin = staged.find((draft) => draft.folder === folder && formatRule(draft) === formatRule(terms))
    if (twin) return twin
    if (staged.length >= mostDrafts)
      return yield* refuse(
        "state",
        `${mostDrafts} drafts already wait for the user. No more are taken until they decide.`,
      )

    const directory = yield* draftsFolder(root)
    yield* fs.makeDirectory(directory, { recursive: true, mode: 0o700 })
    const unfinished = join(yield* fs.makeTempDirectoryScoped({ directory }), "draft")
    const proposedAt = DateTime.formatIso(yield* DateTime.now)
    for (let number = 1; ; number++) {
      const draft = { name: number === 1 ? name : `${name.slice(0, 55)}-${number}`, ...terms, mission, proposedAt }
      yield* fs.writeFileString(unfinished, JSON.stringify(draft))
      // A link appears whole, and only where there is no file.
      const placed = yield* fs.link(unfinished, join(directory, `${draft.name}.json`)).pipe(
        Effect.as(draft),
        Effect.catchReason("PlatformError", "AlreadyExists", () => Effect.undefined),
      )
      if (placed) return placed
    }
  }, Effect.scoped)

const draftNamed = Effect.fnUntraced(function* (root: string, name: string): TaskGen<Draft> {
  const drafts = yield* listDrafts(root)
  const known = drafts.length > 0 ? `The drafts are: ${listed(drafts.map((draft) => draft.name))}.` : "It has none."
  return (
    drafts.find((draft) => draft.name === name) ??
    (yield* refuse("not-found", `There is no draft "${name}" for ${root}. ${known}`))
  )
})

const removeDraft = Effect.fnUntraced(function* (root: string, draft: Draft): TaskGen<Draft> {
  yield* (yield* FileSystem.FileSystem).remove(join(yield* draftsFolder(root), `${draft.name}.json`))
  return draft
})

export const rejectDraft = (root: string, name: string): Task<Draft> =>
  Effect.flatMap(draftNamed(root, name), (draft) => removeDraft(root, draft))

/** Writes the rule's file, for a person to commit. */
export const acceptDraft: (root: string, name: string, force: boolean) => Task<Draft & { readonly file: string }> =
  Effect.fnUntraced(function* (root: string, name: string, force: boolean) {
    const fs = yield* FileSystem.FileSystem
    const draft = yield* draftNamed(root, name)
    const file = posix.join(draft.folder, rulesFolder, `${draft.name}.md`)
    for (const folder of lineage(posix.dirname(file))) {
      const real = yield* Effect.option(fs.realPath(join(root, folder)))
      if (Option.exists(real, (path) => !isWithin(root, path)))
        return yield* refuse("config", `${folder} leads out of the repository, so nothing was written.`)
    }
    if ((yield* userGit(root)(["check-ignore", "--quiet", `./${file}`], { accept: "any" })).code === 0)
      return yield* refuse(
        "config",
        `Git ignores ${file}, so it could not be enforced. Change that, and accept it again.`,
      )

    const path = join(root, file)
    yield* fs.makeDirectory(posix.dirname(path), { recursive: true })
    const unfinished = yield* fs.makeTempFileScoped({ directory: posix.dirname(path), prefix: "." })
    yield* fs.writeFileString(unfinished, formatRule(draft))
    yield* Effect.catchReason(
      force ? fs.rename(unfinished, path) : fs.link(unfinished, path),
      "PlatformError",
      "AlreadyExists",
      () => refuse("state", `${file} exists. Pass --force to replace it with the draft.`),
    )
    return { ...(yield* removeDraft(root, draft)), file }
  }, Effect.scoped)
