import { render } from "preact"
import { signIn } from "./api.js"
import { App } from "./app.js"
import { returnToPlace } from "./route.js"
import { ignoreHeldEnter, onShortcut } from "./shortcuts.js"

/** The code leaves the address, and so the tab's history, before it is used. */
const redeemLink = async () => {
  const code = /^#code=([\w-]+)$/.exec(location.hash)?.[1]
  if (code === undefined) return
  returnToPlace()
  await signIn(code)
}

addEventListener("keydown", ignoreHeldEnter, { capture: true })
addEventListener("keydown", onShortcut)
addEventListener("hashchange", redeemLink)
await redeemLink()
render(<App />, document.body)
