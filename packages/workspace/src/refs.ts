import { Effect } from "effect"
import { type Git, nameOf, type RawPath } from "./git.js"
import type { TaskGen } from "./system.js"

/** What a check may compare with, or take a version from. */
export const sharedRefs: ReadonlyArray<string> = ["refs/heads", "refs/remotes", "refs/tags"]

/** Gives a new repository the branches, remote-tracking branches and tags of another, whose objects it can read. */
export const copyRefs = Effect.fnUntraced(function* (from: Git, to: Git): TaskGen<void> {
  const { bytes } = yield* from(["for-each-ref", "--format=%(refname) %(objectname) %(symref)", ...sharedRefs])
  const refs = [
    ...Buffer.from(bytes)
      .toString("latin1")
      .matchAll(/^([^ ]+) (\w+) (.*)$/gm),
  ]
  const input = Buffer.from(refs.map(([, name, id]) => `create ${name} ${id}\n`).join(""), "latin1")
  if (refs.length > 0) yield* to(["update-ref", "--stdin"], { input })
  for (const [, name = "", , target] of refs)
    if (target) yield* to(["symbolic-ref", nameOf(name as RawPath), nameOf(target as RawPath)])
})
