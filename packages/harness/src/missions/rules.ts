import { Effect, FileSystem, type Scope } from "effect"
import { Capsule, type RuntimeBus, recordWhileWaiting } from "#core"
import { type Draft, isOver } from "#schemas"
import { findRepository, vaultIn, workAt } from "#workspace"
import { findMission, listMissions } from "../archive.js"
import { type Answer, refuse, type Task } from "../errors.js"
import { missionFolder } from "../folders.js"
import { resolvePath } from "../option-files.js"
import { scratchVault } from "../pool/arrive.js"
import { isPooled } from "../pool/shipments.js"
import { type Citation, cite, type Lookup, lookUp, propose, type RuleContext } from "../rules/consulting.js"
import { acceptDraft, listDrafts, type Proposal, rejectDraft } from "../rules/drafts.js"
import type { Rule } from "../rules/rule.js"
import { readRules, standingRules } from "../rules/rulebook.js"
import type { FoundRules } from "../rules/search.js"
import { type RuleStats, ruleUses, tally } from "../rules/usage.js"
import { committedFiles } from "../text-files.js"

/** A mission, whose rules are those of its base and whose Capsule is told, or else a repository as it is now. */
export interface Place {
  readonly id?: string | undefined
  readonly repo?: string | undefined
}

/** A repository's rules, from outside a mission. */
export interface Rules {
  find(place: Place, lookup: Lookup): Answer<FoundRules>
  cite(place: Place, citation: Citation): Answer<{ readonly name: string; readonly recorded: boolean }>
  /** Changes nothing in the repository. */
  propose(place: Place, proposal: Proposal): Answer<Draft>

  /** Those that a mission would get now. */
  list(repo: string): Answer<ReadonlyArray<Rule>>
  drafts(repo: string): Answer<ReadonlyArray<Draft>>
  /** For a person alone. It writes `file`, and replaces one only with `force`. */
  accept(repo: string, name: string, options?: { readonly force?: boolean }): Answer<Draft & { readonly file: string }>
  reject(repo: string, name: string): Answer<Draft>
  stats(repo: string): Answer<ReadonlyArray<RuleStats>>
}

type Runner<R> = <A>(work: Task<A, Scope.Scope | R>) => Answer<A>

const repositoryAt = (repo: string) => Effect.flatMap(resolvePath(".", repo), findRepository)

export const makeRules = (onMachine: Runner<never>, withStore: Runner<Capsule | RuntimeBus>): Rules => {
  const inMission = Effect.fnUntraced(function* (prefix: string) {
    const mission = yield* findMission(prefix)
    const { id, spec } = mission
    if (isOver(mission)) return yield* refuse("state", `Mission ${id} has ended. Name its repository instead.`)
    const directory = yield* missionFolder(id)
    const vault = isPooled(spec) ? yield* scratchVault(id, spec) : vaultIn(directory)
    if (!(yield* (yield* FileSystem.FileSystem).exists(vault.path)))
      return yield* refuse("state", `Mission ${id} has its files on another machine. Name its repository instead.`)
    const tree = yield* committedFiles(vault.git, spec.base)
    const context: RuleContext = {
      root: spec.root,
      folder: spec.folder,
      rules: yield* readRules(tree, spec.folder),
      mission: id,
      clone: workAt(directory).path,
      record: (type, data) => withStore(recordWhileWaiting(id, { thread: "main", type, data })),
    }
    return context
  })

  const inRepository = Effect.fnUntraced(function* (repo: string) {
    const repository = yield* repositoryAt(repo)
    return {
      ...repository,
      rules: yield* standingRules(repository),
      mission: null,
      record: () => Effect.succeed(false),
    }
  })

  const contextAt = ({ id, repo }: Place): Answer<RuleContext> => {
    if (id !== undefined) return withStore(inMission(id))
    if (repo !== undefined) return onMachine(inRepository(repo))
    return Effect.fail(refuse("usage", "Give a mission's `id`, or else `repo`."))
  }

  const stats = Effect.fnUntraced(function* (repo: string) {
    const repository = yield* repositoryAt(repo)
    const capsule = yield* Capsule
    const standing = (yield* standingRules(repository)).map(({ name }) => name)
    const missions = yield* listMissions({ repo: repository.root })
    const uses = yield* Effect.forEach(
      missions.filter(({ spec }) => spec.root === repository.root && spec.rules.length > 0),
      ({ id, spec }) => Effect.map(capsule.read(id), (events) => ruleUses(spec.rules, events)),
    )
    return tally(standing, uses.flat())
  })

  const atRoot = <A>(repo: string, work: (root: string) => Task<A>) =>
    onMachine(Effect.flatMap(repositoryAt(repo), ({ root }) => work(root)))

  return {
    find: (place, lookup) => Effect.flatMap(contextAt(place), (context) => onMachine(lookUp(context, lookup))),
    cite: (place, citation) => Effect.flatMap(contextAt(place), (context) => onMachine(cite(context, citation))),
    propose: (place, proposal) => Effect.flatMap(contextAt(place), (context) => onMachine(propose(context, proposal))),
    list: (repo) => onMachine(Effect.flatMap(repositoryAt(repo), standingRules)),
    drafts: (repo) => atRoot(repo, listDrafts),
    accept: (repo, name, { force = false } = {}) => atRoot(repo, (root) => acceptDraft(root, name, force)),
    reject: (repo, name) => atRoot(repo, (root) => rejectDraft(root, name)),
    stats: (repo) => withStore(stats(repo)),
  }
}
