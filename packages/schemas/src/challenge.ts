import { Schema } from "effect"

/** A command that the challenger offers, with the new files that it needs. */
export class Probe extends Schema.Opaque<Probe>()(
  Schema.Struct({
    command: Schema.String,
    claim: Schema.String,
    files: Schema.Array(Schema.Struct({ path: Schema.String, text: Schema.String, executable: Schema.Boolean })),
  }),
) {}

const Passes = Schema.Literals(["pass", "fail"])

/** The same, with what Theseus saw when it ran it. `detail` is of the run on the work. */
export class TriedProbe extends Schema.Opaque<TriedProbe>()(
  Schema.Struct({ ...Probe.fields, base: Passes, work: Passes, detail: Schema.String }),
) {}

/** What came of the attempt to break the work. */
export class Challenge extends Schema.Opaque<Challenge>()(
  Schema.Struct({
    /** The challenger's opinion, or `null` where it gave none. */
    met: Schema.NullOr(Schema.Boolean),
    /** What it says that it tried, or why it did not finish. */
    reason: Schema.String,
    /** Of every attempt. One that passes on the work has been mended. */
    counterTests: Schema.Array(TriedProbe),
    witnesses: Schema.Array(TriedProbe),
  }).annotate({ identifier: "Challenge" }),
) {}
