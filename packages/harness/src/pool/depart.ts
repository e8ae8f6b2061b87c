import { join } from "node:path"
import { Effect, FileSystem } from "effect"
import type { Capsule } from "#core"
import { commandsOf, measuresOf, ruleCommandsOf } from "#proof"
import { scriptsRunBy } from "#toolchains"
import { listed } from "#wording"
import { type Commit, line, sharedRefs, type Vault } from "#workspace"
import { refuse, type TaskGen } from "../errors.js"
import { followedRef } from "../folders.js"
import type { Plan, Spec } from "../spec.js"
import { artifactsOf, putBundle } from "./bundle.js"
import type { PooledSpec } from "./shipments.js"

const staysHere = (what: string, paths: ReadonlyArray<string>, remedy: string) =>
  refuse(
    "usage",
    `The pool's workers cannot get ${what} (${listed(paths)}). ${remedy}, or run the mission here, without --detach.`,
  )

/** The plan, less what only this machine has. Refuses one that would then mean something else. */
export const planForPool = Effect.fnUntraced(function* (plan: Plan): TaskGen<Plan> {
  const { copied, carried, setup, leftBehind } = plan
  if (copied.length > 0) return yield* staysHere("the files that --copy names", copied, "Have --setup make them")
  const { forwards = [], mounts = [], siblings = [] } = plan
  if (forwards.length > 0) return yield* staysHere("this machine's ports", forwards.map(String), "Use --service")
  if (mounts.length + siblings.length > 0)
    return yield* staysHere("folders outside the repository", [...mounts, ...siblings], "Have --setup fetch them")
  const outside = plan.holdoutFiles.flat()
  if (outside.length > 0)
    return yield* staysHere(
      "a holdout's files outside the repository",
      outside,
      "Put the test in the holdout's command",
    )
  if (carried.length > 0 && setup === null)
    yield* Effect.logWarning(`Ignored folders stay here: ${listed(carried)}. If the checks need them, pass --setup.`)
  return {
    ...plan,
    carried: [],
    companions: [],
    environments: [],
    interpreters: [],
    leftBehind: [...carried, ...leftBehind],
  }
})

/** Stores a vault's base in the Capsule, with any earlier work. */
export const packBase = Effect.fnUntraced(function* (
  { installed: _, ...spec }: Spec,
  vault: Vault,
  id: string,
): TaskGen<PooledSpec, Capsule> {
  const fs = yield* FileSystem.FileSystem
  if (spec.submodules.length > 0)
    return yield* staysHere("the files of a submodule", spec.submodules, "Commit them to the repository itself")
  if (spec.largeFiles) return yield* staysHere("the files of Git LFS", [spec.largeFiles], "Commit them to git itself")

  // History is most of a repository's size, and every mission would store it again.
  const named = yield* namedRefs(spec, vault, spec.base)
  const { commit } = spec.follows?.work ?? {}
  const refs = commit ? [...named, [followedRef, commit, commit] as const] : named
  const tips = [spec.head ?? spec.base, ...named.map(([, , commit]) => commit)]
  const meeting = yield* line(vault.git(["merge-base", "--octopus", ...tips], { accept: [0, 1] }))
  const ends = yield* Effect.orElseSucceed(fs.readFileString(join(vault.path, "shallow")), () => "")
  const shallow = `${(meeting ? [meeting] : tips).join("\n")}\n${named.length > 0 ? ends : ""}`
  yield* fs.writeFileString(join(vault.path, "shallow"), shallow)
  const artifacts = yield* artifactsOf(id)
  const base = yield* putBundle(
    artifacts,
    vault.git,
    spec.base,
    null,
    refs.map(([name]) => name),
  )
  const rules = [
    ["info/exclude", yield* fs.readFileString(join(vault.path, "info/exclude"))],
    ["shallow", shallow],
    ...refs.map(([name, id]) => [name, `${id}\n`]),
  ]
  const ignores = yield* artifacts.putArtifact(Buffer.from(JSON.stringify(rules)))
  return { ...spec, packed: { base, ignores } }
})

/** The branches and tags that the criteria name, in their commands or in the scripts that those run, with their commits. */
const namedRefs = Effect.fnUntraced(function* (plan: Plan, vault: Vault, base: Commit) {
  const files = yield* vault.files(base)
  const texts: Array<string | undefined> = []
  for (const { name, folder = plan.folder } of [
    ...commandsOf(plan),
    ...ruleCommandsOf(plan.rules),
    ...measuresOf(plan).map(({ command }) => ({ name: command, folder: plan.folder })),
    { name: plan.setup ?? "", folder: plan.folder },
  ]) {
    const { found, programs } = yield* scriptsRunBy({ command: name, folder }, files)
    texts.push(name, ...programs.flatMap(({ words }) => words), ...(yield* Effect.forEach(found, files.read)))
  }
  const words = new Set(texts.join("\n").split(/\.{2,3}|[^\p{L}\p{N}_./+-]/u))
  const all = yield* line(
    vault.git(["for-each-ref", "--format=%(refname) %(objectname) %(*objectname)", ...sharedRefs]),
  )
  return [...all.matchAll(/^(refs\/\w+\/(\S+)) (\w+) (\w*)$/gm)].flatMap(
    ([, name = "", short = "", id = "", peeled]) =>
      words.has(name) || words.has(short) ? [[name, id, peeled || id] as const] : [],
  )
})
