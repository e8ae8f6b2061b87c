import { homedir } from "node:os"
import { dirname, join } from "node:path"
import { Effect, FileSystem } from "effect"
import { Toolchains } from "#toolchains"
import { fields, userGit } from "../git.js"
import { Machine, type Task, type TaskGen } from "../system.js"

/** Gives what makes a checkout's private home, with those of the user's settings that tests need and that hold no secret. */
export const privateHomes = Effect.fnUntraced(function* (): TaskGen<(state: string) => Task<string>> {
  const fs = yield* FileSystem.FileSystem
  const [{ env }, { languages }] = [yield* Machine, yield* Toolchains]
  const wanted = "^(user[.](name|email)|init[.]defaultbranch)$"
  const settings = yield* fields(
    userGit("/")(["config", "-z", "--includes", "--get-regexp", wanted], { accept: "any" }),
  )
  const asConfig = (entry: string) =>
    entry.replace(
      /^(\w+)\.(\w+)\n?(.*)/s,
      (_, section, key, value) => `[${section}]\n${key} = ${JSON.stringify(value)}\n`,
    )
  const files = new Map([[".gitconfig", settings.map(asConfig).join("")]])
  for (const [path, harmless] of languages.flatMap(({ settings = {} }) => Object.entries(settings)))
    files.set(
      path,
      harmless(yield* Effect.orElseSucceed(fs.readFileString(join(env.HOME ?? homedir(), path)), () => "")),
    )

  return Effect.fnUntraced(function* (state) {
    const home = join(state, "home")
    // Once a command has run there, any path in it may be a link.
    if (yield* fs.exists(home)) return home
    yield* fs.makeDirectory(home, { recursive: true })
    for (const [path, text] of [...files].filter(([, text]) => text !== "")) {
      yield* fs.makeDirectory(dirname(join(home, path)), { recursive: true })
      yield* fs.writeFileString(join(home, path), text)
    }
    return home
  })
})
