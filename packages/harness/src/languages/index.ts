import { conventions } from "./conventions.js"
import { javascript } from "./javascript.js"
import type { Language } from "./language.js"

export const languages: ReadonlyArray<Language> = [javascript, conventions]
