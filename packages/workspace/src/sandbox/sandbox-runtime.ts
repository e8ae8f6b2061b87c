import { homedir } from "node:os"
import { dirname, join, relative } from "node:path"
import { Array as Arr, Effect, FileSystem, Record } from "effect"
import { isWithin, quoted, relocated } from "#toolchains"
import { isPlainPath } from "../plain-path.js"
import { exec, removeTree } from "../process.js"
import { fault, Machine, type Task, type TaskGen } from "../system.js"
import { packageFolders } from "./package-folders.js"
import { privateHomes } from "./private-home.js"
import type { Confinement, Sandbox, Shown } from "./sandbox.js"
import { systemFolders, systemSecrets, visibleFolders } from "./visible-folders.js"

// The sandbox of a Mac: Seatbelt, through @anthropic-ai/sandbox-runtime. It cannot mount, so the checkout stays where it
// is, and the private home holds links. The package's manager is global to a process, so its parts are used instead.

export const probeSeatbelt: Task<void> = exec("/usr/bin/sandbox-exec", [
  "-p",
  "(version 1)(allow default)",
  "/usr/bin/true",
]).pipe(
  Effect.asVoid,
  Effect.mapError(({ message }) =>
    fault(
      "sandbox",
      `There is no working sandbox (${message}). Seatbelt does not nest, so run Theseus outside any other sandbox, or pass --sandbox off to let commands run as you.`,
    ),
  ),
)

/** The package allows whatever is not denied, so every other folder of the root is. */
const isSystem = (path: string) =>
  [...systemFolders, "/dev", "/proc", "/System", "/Library", "/Applications", "/private", "/cores"].includes(path)

/** Where a Mac keeps people's files, within folders that the system needs. */
const personal = [
  "/private/tmp",
  "/private/var/folders",
  "/private/var/root",
  "/System/Volumes/Data",
  "/Library/Keychains",
]

export const sandboxRuntime = Effect.fnUntraced(function* (shown: Shown): TaskGen<Sandbox> {
  const fs = yield* FileSystem.FileSystem
  const machine = yield* Machine
  const home = machine.env.HOME ?? homedir()
  const [visible, privateHome] = [yield* visibleFolders(shown.folders), yield* privateHomes()]
  const existing = (paths: ReadonlyArray<string>) => Effect.filter(paths, (path) => Effect.isSuccess(fs.access(path)))
  const real = (paths: ReadonlyArray<string>) =>
    Effect.flatMap(existing(paths), (found) =>
      Effect.map(
        Effect.forEach(found, (path) => fs.realPath(path)),
        Arr.dedupe,
      ),
    )
  const tops = (yield* fs.readDirectoryEntries("/")).flatMap(({ name, type }) =>
    type === "Directory" ? [`/${name}`] : [],
  )
  const denied = yield* real([
    ...tops.filter((path) => !isSystem(path)),
    ...personal,
    home,
    ...systemSecrets,
    machine.home,
    ...shown.veiled,
  ])

  // A link in a folder that is denied cannot be followed, so variables name what it leads to.
  const outside = [...visible.toolchains, ...visible.packages].filter((path) => !isWithin(home, path))
  const links = Arr.zip(outside, yield* Effect.forEach(outside, (path) => fs.realPath(path)))

  const launch = Effect.fnUntraced(function* (confinement: Confinement) {
    const { checkout, appearsAt, state, network } = confinement
    const own = yield* privateHome(state)
    const folders = yield* packageFolders(visible, confinement, false, (path) => isWithin(home, path))
    const toolchains = visible.toolchains.filter((path) => !isWithin(appearsAt, path))
    const places = [...toolchains.map((at) => ({ at, layer: undefined })), ...folders]
    for (const { at, layer = at } of places.filter(({ at }) => isWithin(home, at))) {
      const path = relative(home, at)
      if (!(yield* isPlainPath(own, dirname(path)))) continue
      yield* removeTree(join(own, path))
      yield* fs.makeDirectory(dirname(join(own, path)), { recursive: true })
      yield* fs.symlink(layer, join(own, path))
    }
    const temporary = join(confinement.layers[0], "tmp")
    yield* fs.makeDirectory(temporary, { recursive: true })
    const moves = [
      [appearsAt, checkout],
      ...links,
      ...folders.flatMap(({ at, layer }) => (layer ? [[at, layer] as const] : [])),
    ] as const
    const moved = (value: string) => moves.reduce((text, [from, to]) => relocated(text, from, to), value)
    const isOwnCache = (value: string) => isWithin(home, value) && !places.some(({ at }) => isWithin(at, value))
    const env = Record.map(Record.remove(confinement.env, "XDG_RUNTIME_DIR"), (value) =>
      moved(value) === value && isOwnCache(value) && !value.includes(":")
        ? join(own, relative(home, value))
        : moved(value),
    )

    const writable = yield* real([
      checkout,
      own,
      temporary,
      ...folders.flatMap(({ layer }) => layer ?? []),
      ...confinement.writable,
    ])
    const readable = [...places.flatMap(({ at, layer }) => (layer ? [] : [at])), ...confinement.readable]
    const wrapped = yield* confine({
      denied: [
        ...denied,
        ...(yield* real([appearsAt, ...confinement.hidden])).filter((path) => !writable.includes(path)),
      ],
      readable: [...(yield* existing(readable)), ...writable],
      writable,
      unwritable: confinement.readable.filter((path) => isWithin(checkout, path)),
      network,
      ports: confinement.ports,
      // The words that follow the prefix reach the sandbox through a pipe, since the package takes one command line.
      command: `cd ${quoted([join(checkout, confinement.folder)])} && TMPDIR=${quoted([temporary])} eval "exec $(cat <&9) 9<&-"`,
    })
    const prefix = ["/bin/bash", "-c", `exec 9< <(printf '%q ' "$@"); exec ${wrapped}`, "sandbox"]
    return { prefix, cwd: state, env: { ...env, HOME: own } }
  })

  return {
    name: "sandbox-runtime",
    relocates: false,
    overlays: false,
    ownLoopback: process.platform === "linux",
    launch,
  }
})

interface Policy {
  readonly denied: ReadonlyArray<string>
  readonly readable: ReadonlyArray<string>
  readonly writable: ReadonlyArray<string>
  readonly unwritable: ReadonlyArray<string>
  readonly network: boolean
  readonly ports: ReadonlyArray<number>
  readonly command: string
}

const parametersOf = ({ denied, readable, writable, unwritable, network, command }: Policy) => ({
  command,
  needsNetworkRestriction: !network,
  readConfig: { denyOnly: [], literalDenyOnly: [...denied], literalAllowWithinDeny: [...readable] },
  writeConfig: {
    allowOnly: [],
    literalAllowOnly: [...writable],
    denyWithinAllow: [],
    literalDenyWithinAllow: [...unwritable],
  },
  allowGitConfig: true,
})

const confine = Effect.fnUntraced(function* (policy: Policy): TaskGen<string> {
  if (process.platform === "darwin") {
    const { stdout } = yield* exec("/usr/sbin/netstat", ["-an", "-p", "tcp"])
    return yield* Effect.promise(() => seatbeltCommand(policy, stdout))
  }
  return yield* Effect.tryPromise({
    try: async () => {
      const { wrapCommandWithSandboxLinux } = await import(
        "@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js"
      )
      const ripgrepConfig = { command: (await import("@vscode/ripgrep")).rgPath }
      return await wrapCommandWithSandboxLinux({ ...parametersOf(policy), allowAllUnixSockets: true, ripgrepConfig })
    },
    catch: (cause) => fault("sandbox", `Cannot start a command: ${cause}`),
  })
})

/** Tests must be able to listen on loopback, which opens all of it. So the ports that are in use are closed again. */
export const seatbeltCommand = async (policy: Policy, netstat: string): Promise<string> => {
  const { wrapCommandWithSandboxMacOS } = await import(
    "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js"
  )
  const listening = [...netstat.matchAll(/^tcp\S*\s+\d+\s+\d+\s+\S*\.(\d+)\s.*LISTEN/gm)].map(([, port]) =>
    Number(port),
  )
  const closed = Arr.difference(Arr.dedupe(listening), policy.ports).map(
    (port) => `(deny network-outbound (remote ip "localhost:${port}"))`,
  )
  const opened = '(allow network-outbound (remote ip "localhost:*"))'
  const line = wrapCommandWithSandboxMacOS({
    ...parametersOf(policy),
    allowLocalBinding: true,
    allowUnixSockets: [...policy.writable],
    allowPty: true,
    // Go checks certificates through a system service.
    enableWeakerNetworkIsolation: policy.network,
  })
  return line.replace(opened, [opened, ...closed].join("\n"))
}
