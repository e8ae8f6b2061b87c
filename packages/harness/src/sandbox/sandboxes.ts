import { Effect } from "effect"
import { refuse, type Task } from "../machine.js"
import { bubblewrap, probeBubblewrap } from "./bubblewrap.js"
import type { Sandbox } from "./sandbox.js"
import { unconfined } from "./unconfined.js"

/** The name of this platform's sandbox, once a probe has shown that it works. */
export const findSandbox: Task<string> =
  process.platform === "linux"
    ? Effect.as(probeBubblewrap, "bubblewrap")
    : Effect.fail(
        refuse(
          "sandbox",
          `There is no sandbox for ${process.platform}. Pass --sandbox off to let commands run as you.`,
        ),
      )

/** `directory` is where its checkouts will be. */
export const openSandbox = (name: string, directory: string): Task<Sandbox> =>
  name === unconfined.name ? Effect.succeed(unconfined) : bubblewrap(directory)
