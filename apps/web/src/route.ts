import { type Signal, signal } from "@preact/signals"

/** All that a link or a reload must keep, as `#/PAGE?FILTERS`. */
export interface Route {
  /** Empty for the list, `new`, `new/ID` for a form that starts from that mission, or `missions/ID`. */
  readonly page: string
  readonly search: string
  readonly repo: string
  readonly status: string
}

const current = (): Route => {
  const [, page = "", query = ""] = /^#\/([^?]*)\??(.*)/s.exec(location.hash) ?? []
  const { search = "", repo = "", status = "" } = Object.fromEntries(new URLSearchParams(query))
  return { page, search, repo, status }
}

export const route: Signal<Route> = signal(current())

addEventListener("hashchange", () => {
  route.value = current()
})

export const linkTo = (change: Partial<Route>): string => {
  const { page, ...filters } = { ...current(), ...change }
  const query = `${new URLSearchParams(Object.entries(filters).filter(([, value]) => value !== ""))}`
  return `#/${page}${query && `?${query}`}`
}

export const goToMission = ({ id }: { readonly id: string }): void => {
  location.hash = linkTo({ page: `missions/${id}` })
}

// The link that signs a browser in usually opens in another tab.
const placeKey = "theseus.place"

export const rememberPlace = (): void => {
  if (location.hash.length > "#/".length && location.hash.startsWith("#/"))
    localStorage.setItem(placeKey, location.hash)
}

/** Replaces the address with the one that was wanted while signed out, or else the list's. */
export const returnToPlace = (): void => {
  history.replaceState(null, "", `/${localStorage.getItem(placeKey) ?? "#/"}`)
  route.value = current()
}

export const forgetPlace = (): void => localStorage.removeItem(placeKey)

/** Typing in a filter leaves no trail for the back button. */
export const filterBy = (change: Partial<Route>): void => {
  history.replaceState(null, "", linkTo(change))
  route.value = current()
}
