// What has been typed and not yet sent. It lasts as long as the tab, through navigation, reloads and signing out.

const keyOf = (name: string) => `theseus.draft.${name}`

export const readDraft = (name: string): string => sessionStorage.getItem(keyOf(name)) ?? ""

export const keepDraft = (name: string, text: string): void => sessionStorage.setItem(keyOf(name), text)

export const dropDraft = (name: string): void => sessionStorage.removeItem(keyOf(name))
