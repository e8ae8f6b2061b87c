import { conventions } from "./conventions.js"
import { go } from "./go.js"
import { javascript } from "./javascript.js"
import type { Language } from "./language.js"
import { make } from "./make.js"
import { python } from "./python.js"
import { rust } from "./rust.js"

/** In the order in which they are asked for a test command. A stray test script in Python is common, so it is late. */
export const languages: ReadonlyArray<Language> = [javascript, go, rust, python, make, conventions]
