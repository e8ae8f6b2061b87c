import { type Cell, cell } from "./cell.js"

/** All that a link or a reload must keep, as `#/PAGE?FILTERS`. */
export interface Route {
  /** Empty for the list, `new`, or `missions/ID`. */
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

export const route: Cell<Route> = cell(current())

addEventListener("hashchange", () => route.set(current()))

export const linkTo = (change: Partial<Route>): string => {
  const { page, ...filters } = { ...current(), ...change }
  const query = `${new URLSearchParams(Object.entries(filters).filter(([, value]) => value !== ""))}`
  return `#/${page}${query && `?${query}`}`
}

/** Typing in a filter leaves no trail for the back button. */
export const filterBy = (change: Partial<Route>): void => {
  history.replaceState(null, "", linkTo(change))
  route.set(current())
}
