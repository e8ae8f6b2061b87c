import { join } from "node:path"
import { Effect, Record } from "effect"
import { relocated } from "#toolchains"
import type { Sandbox } from "./sandbox.js"

/** No confinement. It only points variables such as PATH at the checkout, so that commands load its code. */
export const unconfined: Sandbox = {
  name: "off",
  relocates: false,
  overlays: false,
  ownLoopback: false,
  launch: ({ checkout, appearsAt, folder, env }) =>
    Effect.succeed({
      prefix: [],
      cwd: join(checkout, folder),
      env: Record.map(env, (value, name) => (name === "HOME" ? value : relocated(value, appearsAt, checkout))),
    }),
}
