import { Effect, Glob } from "effect"
import { folderOf, nearest, pathsUnder, resolve } from "../paths.js"
import { commandLine, quoted } from "./command-line.js"
import type { Files, Invocation, Language } from "./language.js"
import { asTable, parseJson } from "./manifest.js"

const preloads = ["-r", "--require", "--import", "--loader", "--experimental-loader", "--preload"]
const loaded = [...preloads, "--test-reporter", "--test-global-setup", "--config", "--setupFiles", "--file"]
const runtimeOptions = `${loaded.join(" ")} -e --eval -p --print -C --conditions --env-file --run --tsconfig --project -P
  --test-name-pattern --test-skip-pattern --test-reporter-destination --test-concurrency --test-timeout --watch-path`
const managerOptions = `${preloads.slice(1).join(" ")} -C --prefix --dir --cwd --filter -F --workspace --scope --package
  --loglevel --reporter --workspace-concurrency --concurrency`
const testOptions = `${loaded.join(" ")} -c -t -g --grep --testNamePattern --ignore --exclude --collectCoverageFrom`

/** The files that Node would load for these specifiers. */
const modules = (specifiers: ReadonlyArray<string>, folder: string, files: Files): ReadonlyArray<string> =>
  specifiers.map((specifier) => {
    const path = resolve(folder, specifier)
    return [path, `${path}.js`, `${path}.ts`].find((candidate) => files.paths.has(candidate)) ?? path
  })

/** What the scripts that match `pattern` run, in the packages whose folders are given. */
const packageScripts = Effect.fnUntraced(function* (
  packages: ReadonlyArray<string>,
  pattern: string,
  args: ReadonlyArray<string>,
  files: Files,
) {
  const glob = Glob.make(pattern.replaceAll(":", "/"))
  const runs: Array<Invocation> = []
  for (const folder of packages) {
    const scripts = asTable(parseJson((yield* files.read(resolve(folder, "package.json"))) ?? "")?.scripts)
    for (const name of Object.keys(scripts).filter((name) => Glob.match(glob, name.replaceAll(":", "/")))) {
      for (const key of [`pre${name}`, name, `post${name}`]) {
        const script = scripts[key]
        if (typeof script === "string")
          runs.push({ command: key === name ? `${script} ${quoted(args)}` : script, folder })
      }
    }
  }
  return runs
})

const ownPackage = (folder: string, files: Files) => [nearest(folder, ["package.json"], files) ?? folder]

/** The packages that `filters` name, or all of them where a filter is more than a name or a folder. */
const workspacePackages = Effect.fnUntraced(function* (filters: ReadonlyArray<string>, folder: string, files: Files) {
  const all = pathsUnder(nearest(folder, ["pnpm-workspace.yaml"], files) ?? folder, files)
    .filter((path) => /(^|\/)package\.json$/.test(path))
    .map(folderOf)
  const named: Array<string> = []
  for (const candidate of all) {
    const name = parseJson((yield* files.read(resolve(candidate, "package.json"))) ?? "")?.name
    if (filters.some((filter) => filter === name || resolve(folder, filter) === candidate)) named.push(candidate)
  }
  return filters.length > 0 && named.length === filters.length ? named : all
})

const packageManager = Effect.fnUntraced(function* (
  program: string,
  args: ReadonlyArray<string>,
  from: string,
  files: Files,
) {
  // Only npm reads its own options after the script's name, and only its -w takes a value.
  const valued = `${managerOptions} ${{ npm: "-w", bun: "-r -e -p" }[program] ?? ""}`
  const all = commandLine(args, valued)
  const filters = [...all.values("--filter", "-F", "--workspace", "--scope", "-w")].filter((filter) => filter !== "")
  const folder = all.values("-C", "--prefix", "--dir", "--cwd").reduce(resolve, from)
  let words = commandLine(args, valued, program === "npm" ? Infinity : 1).operands
  let everywhere = /^(turbo|lerna)$/.test(program) || all.has("-r", "--recursive", "--workspaces", "-ws")
  if (words[0] === "workspace") filters.push(words[1] ?? "")
  everywhere ||= filters.length > 0 || words[0] === "workspaces"
  if (words[0] === "workspace") words = words.slice(2)
  while (/^(run|run-script|workspaces|foreach)$/.test(words[0] ?? "")) {
    words = commandLine(words.slice(1), valued, 1).operands
  }
  const [name = "", ...rest] = words
  if (/^(exec|x|dlx)$/.test(name)) {
    return { runs: [{ command: quoted(commandLine(rest, valued, 1).operands), folder }], files: [] }
  }
  const packages = everywhere ? yield* workspacePackages(filters, folder, files) : ownPackage(folder, files)
  const passedOn = rest[0] === "--" ? rest.slice(1) : rest
  if (/^(ci|i|install|)$/.test(name)) {
    const hooks = all.has("--ignore-scripts") ? [] : ["preinstall", "install", "postinstall", "prepare"]
    const everyone = yield* workspacePackages([], folder, files)
    const runs = yield* Effect.forEach(hooks, (hook) => packageScripts(everyone, hook, [], files))
    return { runs: runs.flat(), files: [] }
  }
  const runs = yield* packageScripts(packages, name === "t" ? "test" : name, passedOn, files)
  if (runs.length > 0 || program === "npm")
    return { runs, files: [], path: ["", "../", "../../", "../../../"].map((up) => `${up}node_modules/.bin`) }
  // With no such script, the others run a program of that name, and bun runs a file.
  if (program !== "bun") return { runs: [{ command: quoted(words), folder }], files: [] }
  const script = /^(build|add)$/.test(name) ? [] : [name]
  return { runs, files: modules([...all.values(...preloads), ...script], folder, files) }
})

export const expandJavaScript: NonNullable<Language["expand"]> = Effect.fnUntraced(function* (
  [program = "", ...args]: ReadonlyArray<string>,
  folder: string,
  files: Files,
) {
  const runsTests =
    /^(jest|vitest|_?mocha|ava|tap|tape|jasmine)$/.test(program) ||
    (program === "bun" && args[0] === "test") ||
    (/^(node|tsx)$/.test(program) && commandLine(args, runtimeOptions, 1).has("--test"))
  if (runsTests) {
    const line = commandLine(args, `${runtimeOptions} ${testOptions}`)
    // These two are given source files, and find the tests themselves.
    const named = line.has("--findRelatedTests") || line.operands[0] === "related" ? [] : line.operands
    const paths = [...line.values(...loaded, "-c"), ...named].map((path) => resolve(folder, path))
    const goingOn = line.has("-b", "--bail")
      ? { goingOn: [program, ...args.filter((arg) => !/^(-b|--bail(=.*)?)$/.test(arg))] }
      : {}
    return { runs: [], files: [...paths, ...modules(line.values(...preloads), folder, files)], tests: true, ...goingOn }
  }
  if (/^(node|nodejs|tsx|ts-node|vite-node|zx)$/.test(program)) {
    const line = commandLine(args, runtimeOptions, 1)
    // A tool that is called by its path.
    if (line.operands[0]?.includes("node_modules/"))
      return {
        runs: [{ command: quoted(line.operands.with(0, line.operands[0].replace(/^.*\/|\.[cm]?js$/g, ""))), folder }],
        files: modules(line.values(...loaded), folder, files),
      }
    const [name] = line.values("--run")
    if (name) return { runs: yield* packageScripts(ownPackage(folder, files), name, line.operands, files), files: [] }
    const script = line.has("-c", "--check", "-e", "--eval", "-p", "--print") ? [] : line.operands.slice(0, 1)
    return { runs: [], files: modules([...line.values(...loaded), ...script], folder, files) }
  }
  if (/^(npm|pnpm|yarn|bun|turbo|lerna)$/.test(program)) return yield* packageManager(program, args, folder, files)
  if (/^(npx|pnpx|bunx|corepack|cross-env|c8|nyc)$/.test(program)) {
    const { operands } = commandLine(args, "-p --package -r --reporter --include --exclude", 1)
    return { runs: [{ command: quoted(operands), folder }], files: [] }
  }
  if (/^(run-s|run-p|npm-run-all|concurrently)$/.test(program)) {
    const commands = commandLine(args, "").operands.map((task) =>
      program === "concurrently" ? task.replace(/^(npm|pnpm|yarn|bun):/, "$1 run ") : `npm run ${task}`,
    )
    return { runs: commands.map((command) => ({ command, folder })), files: [] }
  }
  return undefined
})
