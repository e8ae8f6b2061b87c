import type { JSX } from "preact"
import type { Evidence, Outcome } from "theseus-missions"
import type { Mission } from "theseus-missions/api"
import { Patch } from "../diff/patch.js"
import { Fold, Icon, Output, Prose } from "../parts.js"
import { firstLine } from "../wording.js"

const rungs = ["preserved", "judged", "tested", "checked"] as const

const meanings: Record<Evidence, readonly [shows: string, leavesOpen: string]> = {
  none: ["Nothing shows that the goal was met.", "Read the change before you rely on it."],
  preserved: ["The checks pass, as they did before.", "That shows only that nothing they cover broke."],
  judged: ["A second model found the criteria met.", "That is an opinion, and not a test."],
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

const Criteria = ({ criteria, endedAt }: Mission) => (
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
              <span class={["check", "holdout"].includes(kind) ? "mono" : ""}>{name}</span>
              {kind !== "check" && <span class="tag">{kind}</span>}
              <small>{firstLine(detail)}</small>
            </span>
            <Result when="before" outcome={before} />
            <Icon name="next" />
            <Result when="after" outcome={after} />
          </>
        }
      >
        <Output text={detail.trim() || "No output."} />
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

const Yardstick = ({ files, tests, diff }: NonNullable<Mission["yardstick"]>) => (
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
export const Findings = ({ mission }: { mission: Mission }): JSX.Element => {
  const { status, evidence, criteria, yardstick, testsAdded, testsRemoved } = mission
  // The evidence has a place of its own.
  const notes = mission.notes.filter((note) => !note.startsWith("Evidence is "))
  return (
    <>
      {criteria.length > 0 && <Criteria {...mission} />}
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
