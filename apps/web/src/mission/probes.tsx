import type { JSX } from "preact"
import { useMemo } from "preact/hooks"
import type { Challenge, TriedProbe } from "../../../../packages/schemas/src/challenge.js"
import { asNewFile } from "../diff/parse.js"
import { File } from "../diff/patch.js"
import { Fold, Output } from "../parts.js"
import { Outcomes } from "./verdict.js"

const Probe = ({ label, probe }: { label: string; probe: TriedProbe }) => {
  const { claim, command, base, work, detail } = probe
  const files = useMemo(() => probe.files.map(({ path, text }) => asNewFile(path, text)), [JSON.stringify(probe.files)])
  const summary = (
    <>
      <span class="criterion-name">
        <span>{claim}</span>
        <span class="tag">{label}</span>
      </span>
      <Outcomes before={base} after={work} />
    </>
  )
  return (
    <Fold class="criterion" startsOpen={work === "fail"} summary={summary}>
      <div class="patch">
        {files.map((file) => (
          <File key={file.path} file={file} startsOpen />
        ))}
        <Output text={`$ ${command}\n${detail}`} />
      </div>
    </Fold>
  )
}

/** What the challenger wrote, with what Theseus saw when it ran that on the base and on the work. */
export const Probes = ({ counterTests, witnesses }: Challenge): JSX.Element => (
  <div class="card probes">
    {counterTests.map((probe) => (
      <Probe key={`${probe.command} ${probe.claim} ${probe.work}`} label="counter-test" probe={probe} />
    ))}
    {witnesses.map((probe) => (
      <Probe key={`${probe.command} ${probe.claim}`} label="witness" probe={probe} />
    ))}
  </div>
)
