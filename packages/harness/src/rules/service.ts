import { Effect, FileSystem, type Scope } from "effect"
import { Capsule, type CapsuleError, type RuntimeBus, recordWhileWaiting } from "theseus-missions"
import { findMission, listMissions } from "../archive.js"
import { type MissionsError, refuse, type System, type SystemError } from "../machine.js"
import { isOver } from "../mission-view.js"
import { resolvePath } from "../option-files.js"
import { scratchVault } from "../travel/arrive.js"
import { travels } from "../travel/luggage.js"
import { findRepository } from "../workspace/repository.js"
import { vaultAt } from "../workspace/vault.js"
import { workAt } from "../workspace/work.js"
import { missionFolder, vaultPath } from "../workspace/workspace.js"
import { type Citation, cite, type Desk, type Lookup, lookUp, propose } from "./desk.js"
import { acceptDraft, type Draft, listDrafts, type Proposal, rejectDraft } from "./drafts.js"
import type { Rule } from "./rule.js"
import { readRules, standingRules } from "./rulebook.js"
import type { FoundRules } from "./search.js"
import { committedTree } from "./tree.js"
import { type RuleStats, ruleUses, tally } from "./usage.js"

type Answer<A> = Effect.Effect<A, MissionsError>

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

type Run<R> = <A>(work: Effect.Effect<A, SystemError | CapsuleError, System | Scope.Scope | R>) => Answer<A>

const repositoryAt = (repo: string) => Effect.flatMap(resolvePath(".", repo), findRepository)

export const makeRules = (onMachine: Run<never>, withStore: Run<Capsule | RuntimeBus>): Rules => {
  const missionDesk = Effect.fnUntraced(function* (prefix: string) {
    const mission = yield* findMission(prefix)
    const { id, spec } = mission
    if (isOver(mission)) return yield* refuse("state", `Mission ${id} has ended. Name its repository instead.`)
    const directory = yield* missionFolder(id)
    const vault = travels(spec) ? yield* scratchVault(id, spec) : vaultAt(vaultPath(directory))
    if (!(yield* (yield* FileSystem.FileSystem).exists(vault.path)))
      return yield* refuse("state", `Mission ${id} has its files on another machine. Name its repository instead.`)
    const tree = yield* committedTree(vault, spec.base)
    const desk: Desk<MissionsError, never> = {
      root: spec.root,
      folder: spec.folder,
      rules: yield* readRules(tree, spec.folder),
      mission: id,
      clone: workAt(directory).path,
      record: (type, data) => withStore(recordWhileWaiting(id, { thread: "main", type, data })),
    }
    return desk
  })

  const repositoryDesk = Effect.fnUntraced(function* (repo: string) {
    const repository = yield* repositoryAt(repo)
    return {
      ...repository,
      rules: yield* standingRules(repository),
      mission: null,
      record: () => Effect.succeed(false),
    }
  })

  const deskAt = ({ id, repo }: Place): Answer<Desk<MissionsError, never>> => {
    if (id !== undefined) return withStore(missionDesk(id))
    if (repo !== undefined) return onMachine(repositoryDesk(repo))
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

  const atRoot = <A>(repo: string, work: (root: string) => Effect.Effect<A, SystemError, System>) =>
    onMachine(Effect.flatMap(repositoryAt(repo), ({ root }) => work(root)))

  return {
    find: (place, lookup) => Effect.flatMap(deskAt(place), (desk) => onMachine(lookUp(desk, lookup))),
    cite: (place, citation) => Effect.flatMap(deskAt(place), (desk) => onMachine(cite(desk, citation))),
    propose: (place, proposal) => Effect.flatMap(deskAt(place), (desk) => onMachine(propose(desk, proposal))),
    list: (repo) => onMachine(Effect.flatMap(repositoryAt(repo), standingRules)),
    drafts: (repo) => atRoot(repo, listDrafts),
    accept: (repo, name, { force = false } = {}) => atRoot(repo, (root) => acceptDraft(root, name, force)),
    reject: (repo, name) => atRoot(repo, (root) => rejectDraft(root, name)),
    stats: (repo) => withStore(stats(repo)),
  }
}
