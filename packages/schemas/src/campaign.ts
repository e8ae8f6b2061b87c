import { Schema } from "effect"
import { Usage } from "#core"

const mission = { name: Schema.String, id: Schema.String }

/** The events that a campaign adds to its Capsule. */
export const campaignEvents = {
  /** Recorded before the mission is made, so that a resume makes the same one. */
  "campaign.start": Schema.Struct({ ...mission, follows: Schema.optionalKey(Schema.String) }),
  /** `commit` is the tip from then on, and `measure` the bounds that it must keep. */
  "campaign.land": Schema.Struct({
    ...mission,
    commit: Schema.String,
    excusable: Schema.Array(Schema.String),
    measure: Schema.Array(Schema.String),
  }),
  "campaign.refuse": Schema.Struct({ ...mission, why: Schema.String }),
  /** What its missions had spent when its budget was last fresh. */
  "campaign.spent": Usage,
} as const

export type CampaignEvents = { readonly [T in keyof typeof campaignEvents]: (typeof campaignEvents)[T]["Type"] }
