const step = (by: number) => {
  const links = [...document.querySelectorAll<HTMLElement>(".missions a")]
  const here = document.activeElement?.closest(".missions a") ?? document.querySelector(".missions [aria-current=page]")
  links[Math.max(0, links.indexOf(here as HTMLElement) + by)]?.focus()
}

const actions: Partial<Record<string, () => void>> = {
  "/": () => document.getElementById("search")?.focus(),
  n: () => document.getElementById("new-mission")?.click(),
  j: () => step(1),
  k: () => step(-1),
}

export const onShortcut = (event: KeyboardEvent): void => {
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select")
  const action = actions[event.key]
  if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return
  event.preventDefault()
  action()
}

/** A held Enter would confirm what its first press only asked, or approve a call that has not been read. */
export const ignoreHeldEnter = (event: KeyboardEvent): void => {
  const isNewline = event.target instanceof HTMLTextAreaElement && !event.ctrlKey && !event.metaKey
  if (event.key !== "Enter" || !event.repeat || isNewline) return
  event.preventDefault()
  event.stopPropagation()
}

/** Ctrl-Enter or ⌘-Enter sends a form from any of its fields. */
export const submitOnEnter = (event: KeyboardEvent): void => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey))
    (event.currentTarget as HTMLFormElement).requestSubmit()
}
