import type { Language } from "./language.js"

export const languages: ReadonlyArray<Language> = []
