import type { Mission } from "theseus-missions/api"
import type { Review, Reviewed } from "./standing.js"

// Theseus does not record what a person made of a result, so the browser does. A continued mission ends anew.

const keyOf = ({ id, endedAt }: Mission) => `theseus.review.${id}.${endedAt}`

export const withReview = (mission: Mission): Reviewed => ({
  ...mission,
  review: JSON.parse(localStorage.getItem(keyOf(mission)) ?? "null"),
})

export const setReview = (mission: Mission, review: Review | null): void =>
  localStorage.setItem(keyOf(mission), JSON.stringify(review))
