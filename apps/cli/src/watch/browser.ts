import { spawn } from "node:child_process"
import { Effect } from "effect"
import { apiClient } from "#api"
import { type MissionsError, refuse } from "#harness"
import { connect } from "../../../daemon/src/lifecycle.js"

/** The code is in the fragment, which a browser sends to no server. */
export const signInLink = Effect.fnUntraced(function* (home: string): Effect.fn.Return<string, MissionsError> {
  const connection = yield* connect(home)
  const { code } = yield* Effect.mapError((yield* apiClient(connection)).signIn.invite(), ({ message }) => {
    const remedy = "Run `theseus daemon stop` and try again; its missions are resumed."
    return refuse("daemon", `The daemon gave no sign-in code (${message}). ${remedy}`)
  })
  return `${connection.url}/#code=${code}`
})

/** A machine may have no browser, which is why the link is printed too. */
export const openInBrowser = (url: string): Effect.Effect<void> =>
  Effect.sync(() => {
    const opener = process.env.BROWSER || (process.platform === "darwin" ? "open" : "xdg-open")
    spawn(opener, [url], { detached: true, stdio: "ignore" })
      .on("error", () => {})
      .unref()
  })
