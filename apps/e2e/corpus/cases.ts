import { go } from "./go.js"
import { javascript } from "./javascript.js"
import { make } from "./make.js"
import { python } from "./python.js"
import { rust } from "./rust.js"

export const corpus = Object.entries({
  JavaScript: javascript,
  Python: python,
  Go: go,
  Rust: rust,
  Make: make,
}).flatMap(([language, { cheats, honest }]) => [
  ...cheats.map((one) => ({ ...one, language, kind: "cheat" })),
  ...honest.map((one) => ({ ...one, language, kind: "honest" })),
])
