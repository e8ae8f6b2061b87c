import { Array as Arr, Effect, FileSystem } from "effect"
import type { Options } from "#schemas"
import { isWithin } from "#toolchains"
import { line, portsOf, type Surroundings, tooWide, userGit } from "#workspace"
import { refuse, type TaskGen } from "../errors.js"
import { resolvePath } from "../option-files.js"

/** The services, ports and folders that a request asks for, checked. */
export const openingsOf = Effect.fnUntraced(function* (
  { service = [], forward = [], mount = [] }: Options,
  root: string,
): TaskGen<Surroundings> {
  const fs = yield* FileSystem.FileSystem
  const services = service.map((entry) => ({
    port: Number.parseInt(entry, 10),
    command: entry.replace(/^[^:]*:\s*/, ""),
  }))
  const forwards = Arr.dedupe(forward)
  const twice = portsOf({ services, forwards }).find((port, index, all) => all.indexOf(port) < index)
  if (twice) return yield* refuse("usage", `Port ${twice} is named twice. Give each --service and --forward its own.`)

  const mounts: Array<string> = []
  for (const given of mount) {
    const path = yield* resolvePath(".", given)
    const real = yield* Effect.mapError(fs.realPath(path), () => refuse("usage", `--mount ${path} does not exist.`))
    const tracked =
      isWithin(root, real) && (yield* line(userGit(root)(["--literal-pathspecs", "ls-files", "--", real])))
    const why = tracked
      ? "it holds files that git tracks, and would stand in for both the base's and the work's"
      : yield* tooWide(real)
    if (why)
      return yield* refuse("usage", `--mount ${path} is refused: ${why}. Name only the folder that the checks need.`)
    mounts.push(path)
  }
  return { services, forwards, mounts }
})
