/** Control characters other than tab and newline, and the marks that reorder text. */
export const unsafe: RegExp = /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu

export const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`

/** Somebody else's text, with nothing left in it that a terminal would obey or that would mislead a reader. */
export const plain = (text: string): string => text.replace(/\r+\n/g, "\n").replace(unsafe, escaped)
