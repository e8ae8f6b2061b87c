import { Effect } from "effect"
import { fault, Machine, type Task, type TaskGen } from "../system.js"
import { bubblewrap, probeBubblewrap } from "./bubblewrap.js"
import type { Sandbox, Shown } from "./sandbox.js"
import { probeSeatbelt, sandboxRuntime } from "./sandbox-runtime.js"
import { unconfined } from "./unconfined.js"

/** On Linux, THESEUS_SANDBOX=runtime chooses the Mac's adapter, so that it can be tested. */
const usesRuntime = Machine.useSync(({ env }) => process.platform === "darwin" || env.THESEUS_SANDBOX === "runtime")

/** The name of this platform's sandbox, once a probe has shown that it works. */
export const findSandbox: Task<string> = Effect.gen(function* () {
  if (process.platform === "linux") yield* probeBubblewrap
  else if (process.platform === "darwin") yield* probeSeatbelt
  else
    return yield* fault(
      "sandbox",
      `There is no sandbox for ${process.platform}. Pass --sandbox off to let commands run as you.`,
    )
  return (yield* usesRuntime) ? "sandbox-runtime" : "bubblewrap"
})

/** Any name but `off` asks for this platform's, since a mission may move. `directory` is where its checkouts will be. */
export const openSandbox = Effect.fnUntraced(function* (
  name: string,
  directory: string,
  shown: Shown = { folders: [], veiled: [] },
): TaskGen<Sandbox> {
  if (name === unconfined.name) return unconfined
  return yield* (yield* findSandbox) === "bubblewrap" ? bubblewrap(directory, shown) : sandboxRuntime(shown)
})
