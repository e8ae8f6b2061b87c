import type { JSX } from "preact"
import type { Evidence, Outcome } from "../../../../packages/core/src/verdict.js"
import type { MissionView, Outline } from "../../../../packages/schemas/src/unlisted.js"
import { firstLine } from "../../../../packages/wording/src/dates.js"
import { Patch } from "../diff/patch.js"
import { Fold, Icon, Output, Prose } from "../parts.js"
import { Campaign } from "./campaign.js"

const rungs = ["preserved", "judged", "tested", "checked"] as const

const meanings: Record<Evidence, readonly [shows: string, leavesOpen: string]> = {
  none: ["Nothing shows that the goal was met.", "Read the change before you rely on it."],
  preserved: ["The checks pass, as they did before.", "That shows only that nothing they cover broke."],
  judged: ["A second model found the criteria met.", "That rests on its reading of the goal."],
  tested: [
    "The agent's new tests fail without the change, and pass with it.",
    "So it does what its own tests say, which may not be the goal.",
  ],
  checked: ["A check failed before the work, and passes now.", "That proves what the check covers, and no more."],
}

const Strength = ({ evidence }: { evidence: Evidence }) => {
  const reached = (rungs as ReadonlyArray<Evidence>).indexOf(evidence)
  const [shows, leavesOpen] = meanings[evidence]
  return (
    <div class="strength">
      <p>
        <strong>{shows}</strong> {leavesOpen}
      </p>
      <div class="rungs" role="img" aria-label={`Evidence: ${evidence}`}>
        {rungs.map((rung, index) => (
          <span key={rung} class={index === reached ? "reached top-rung" : index < reached ? "reached" : ""}>
            {rung}
          </span>
        ))}
      </div>
    </div>
  )
}

const tones = { pass: "good", fail: "bad", flaky: "attention" } as const

const Result = ({ when, outcome }: { when: string; outcome: Outcome | null }) => (
  <span class={`result ${outcome ? tones[outcome] : "none"}`}>
    {outcome && <Icon name={tones[outcome]} />}
    <span class="unseen">{when}: </span>
    {outcome ?? "not run"}
  </span>
)

export const Outcomes = ({ before, after }: Record<"before" | "after", Outcome | null>): JSX.Element => (
  <>
    <Result when="before" outcome={before} />
    <Icon name="next" />
    <Result when="after" outcome={after} />
  </>
)

type Outputs = Outline["outputs"]

const Printed = ({ criterion, outputs }: { criterion: MissionView["criteria"][number]; outputs: Outputs }) => {
  const { name, kind, after, detail } = criterion
  const of = (phase: string) =>
    outputs.find((one) => one.name === name && one.kind === kind && one.phase === phase)?.text
  const sides = { "Before the work": of("before"), "After the work": after && (of("after") ?? detail) }
  const shown = Object.entries(sides).filter(([, text]) => text)
  return (
    <div class="patch">
      {shown.flatMap(([side, text]) => [<small>{side}</small>, <Output text={text ?? ""} />])}
      {shown.length === 0 && <Output text={detail.trim() || "No output."} />}
    </div>
  )
}

const Criteria = ({ criteria, endedAt, outputs }: MissionView & { outputs: Outputs }) => (
  <div class="criteria">
    <div class="criteria-head" aria-hidden="true">
      <span>Criterion</span>
      <span>Before</span>
      <span>After</span>
    </div>
    {criteria.map(({ name, kind, before, after, detail }) => (
      <Fold
        key={`${kind} ${name} ${endedAt}`}
        class="criterion"
        startsOpen={after === "fail" && endedAt !== null}
        summary={
          <>
            <span class="criterion-name">
              <span class={["check", "holdout", "measure"].includes(kind) ? "mono" : ""}>{name}</span>
              {kind !== "check" && <span class="tag">{kind}</span>}
              <small>{firstLine(detail)}</small>
            </span>
            <Outcomes before={before} after={after} />
          </>
        }
      >
        <Printed criterion={{ name, kind, before, after, detail }} outputs={outputs} />
      </Fold>
    ))}
  </div>
)

const Names = ({ label, names }: { label: string; names: ReadonlyArray<string> }) =>
  names.length === 0 ? null : (
    <Fold class="names" startsOpen={names.length <= 5} summary={`${label} (${names.length})`}>
      <ul>
        {names.map((name) => (
          <li key={name}>{name}</li>
        ))}
      </ul>
    </Fold>
  )

const Yardstick = ({ files, tests, diff }: NonNullable<MissionView["yardstick"]>) => (
  <div class="yardstick">
    <h3>The work changed what measures it</h3>
    <p>
      {tests.length > 0
        ? "With the original tests put back, these fail or are gone. Decide whether the goal calls for that."
        : "These files are part of the yardstick. Check that the changes to them are fair."}
    </p>
    <Names label="Original tests that fail or are gone" names={tests} />
    {diff ? <Patch text={diff} /> : <Names label="Files" names={files} />}
  </div>
)

/** What was asked, what was found, and how far that can be trusted. */
export const Findings = ({ mission, outputs }: { mission: MissionView; outputs: Outputs }): JSX.Element => {
  const { status, evidence, criteria, yardstick, testsAdded, testsRemoved } = mission
  // The evidence has a place of its own.
  const notes = mission.notes.filter((note) => !note.startsWith("Evidence is "))
  return (
    <>
      {mission.missions ? (
        <Campaign members={mission.missions} />
      ) : (
        criteria.length > 0 && <Criteria {...mission} outputs={outputs} />
      )}
      {(status === "done" || mission.reason?.kind === "evidence") && <Strength evidence={evidence} />}
      {yardstick && <Yardstick {...yardstick} />}
      {testsAdded.length + testsRemoved.length + notes.length > 0 && (
        <div class="notes">
          <Names label="Tests added" names={testsAdded} />
          <Names label="Tests removed" names={testsRemoved} />
          {notes.map((note) => (
            <p key={note}>
              <Prose text={note} />
            </p>
          ))}
        </div>
      )}
    </>
  )
}
