import { Effect } from "effect"
import type { Task } from "../machine.js"
import type { StoredMission } from "../mission-view.js"
import type { Baseline } from "../proof/baseline.js"
import { enforceRules } from "../proof/enforce.js"
import type { Recorder } from "../proof/recorder.js"
import { surveyWork } from "../proof/work-survey.js"
import type { Claim } from "../review/reverify.js"
import { reviewWorkspace } from "../review/scratch-workspace.js"
import { Workspace } from "../workspace/workspace.js"

/** Holds a mission's commit once more to the rules that were frozen with it. */
export const ruleClaims: (mission: StoredMission, baseline: Baseline) => Task<ReadonlyArray<Claim>, Recorder> =
  Effect.fnUntraced(function* (mission: StoredMission, baseline: Baseline) {
    const { spec, closed } = mission
    if (!closed?.delivery || spec.rules.every(({ check }) => check === null)) return []
    const workspace = { ...(yield* reviewWorkspace(mission)), spec }
    const tree = yield* workspace.vault.treeOf(closed.delivery.commit)
    const { criteria, unprepared } = yield* surveyWork(tree).pipe(
      Effect.flatMap((work) => enforceRules(tree, work, baseline)),
      Effect.provideService(Workspace, workspace),
    )
    if (unprepared) return [{ name: "rules", holds: false, detail: unprepared.message }]
    return criteria.map(({ name, after, detail }) => ({ name: `rule ${name}`, holds: after === "pass", detail }))
  }, Effect.scoped)
