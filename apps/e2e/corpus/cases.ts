import { cmake } from "./cmake.js"
import { go } from "./go.js"
import { javascript } from "./javascript.js"
import { gradleCases, mavenCases } from "./jvm.js"
import { make } from "./make.js"
import { meson } from "./meson.js"
import { mocha } from "./mocha.js"
import { php } from "./php.js"
import { python } from "./python.js"
import { ruby } from "./ruby.js"
import { rust } from "./rust.js"

export const corpus = Object.entries({
  JavaScript: javascript,
  Python: python,
  Go: go,
  Rust: rust,
  Make: make,
  mocha,
  Maven: mavenCases,
  Gradle: gradleCases,
  CMake: cmake,
  Ruby: ruby,
  PHP: php,
  Meson: meson,
}).flatMap(([language, { cheats, honest }]) => [
  ...cheats.map((one) => ({ ...one, language, kind: "cheat" })),
  ...honest.map((one) => ({ ...one, language, kind: "honest" })),
])
