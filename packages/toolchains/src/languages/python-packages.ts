import { posix } from "node:path"
import { Effect, Glob, Predicate } from "effect"
import { folderOf, nearest, pathsUnder, resolve } from "../paths.js"
import { quoted } from "./command-line.js"
import type { Files, Installed, Language } from "./language.js"
import { asTable, fingerprintOf, lockedTomlPackages, parseToml } from "./manifest.js"
import { sectionsAt } from "./sections.js"

const dependencyKeys = [
  ...["project.dependencies", "project.optional-dependencies", "dependency-groups", "tool.uv"],
  ...["tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group"],
]

export const iniSections: ReturnType<typeof sectionsAt> = sectionsAt(/^\uFEFF?\[([^\]\n]*)\]/gm)

const requirementsIn = (content: string): ReadonlyArray<string> =>
  content
    .replace(/\\\r?\n/g, " ")
    .split("\n")
    .map((line) => line.replace(/(^|\s)#.*/, "").trim())
    .filter((line) => line !== "")

const fingerprint = (path: string, content: string): string => {
  if (path.endsWith(".txt")) return requirementsIn(content).toSorted().join("\n")
  if (path.endsWith("setup.cfg")) {
    const required = content.match(/^(?:install_requires|tests_require)\b.*(?:\r?\n[ \t].*)*/gm) ?? []
    const extras = iniSections(content).filter(({ name }) => name === "options.extras_require")
    return [...required, ...extras.map(({ text }) => text)].flatMap(requirementsIn).join("\n")
  }
  if (path.endsWith("setup.py"))
    return content.match(/\binstall_requires\s*=\s*\[(?:"[^"]*"|'[^']*'|[^\]"'])*\]/)?.[0] ?? ""
  const table = parseToml(content)
  if (!table) return content
  if (path.endsWith("pyproject.toml")) return fingerprintOf(table, dependencyKeys)
  return lockedTomlPackages(table, ({ source }) => "editable" in asTable(source) || "virtual" in asTable(source))
}

/** The nearest virtual environment that is carried, as a path from `folder`. */
const carriedEnvironment = (folder: string, carried: ReadonlyArray<string>): string | undefined => {
  const [environment] = carried
    .filter(
      (path) =>
        !/(node_modules|vendor|bundle)$/.test(path) &&
        (folderOf(path) === "" || `${folder}/`.startsWith(`${folderOf(path)}/`)),
    )
    .toSorted((a, b) => folderOf(b).length - folderOf(a).length)
  return environment && quoted([posix.relative(`/${folder}`, `/${environment}`)])
}

export const carriedPython = (folder: string, carried: ReadonlyArray<string>): string | undefined => {
  const environment = carriedEnvironment(folder, carried)
  return environment && `${environment}/bin/python`
}

const nameIn = (requirement: string) => /^\w[\w.-]*/.exec(requirement)?.[0].toLowerCase().replace(/[_.]/g, "-") ?? []

/** What a folder asks pip for: its lists, their lines, and what its pyproject.toml requires, with the tests' extras. */
const requirementsOf = Effect.fnUntraced(function* (folder: string, files: Files) {
  const lists = pathsUnder(folder, files).filter(
    (path) => folderOf(path) === folder && /requirements.*\.txt$/.test(path),
  )
  const lines = (yield* Effect.forEach(lists, files.read)).flatMap((text = "") => requirementsIn(text))
  const manifest = parseToml((yield* files.read(resolve(folder, "pyproject.toml"))) ?? "") ?? {}
  const project = asTable(manifest.project)
  const forTests = (table: unknown) => Object.entries(asTable(table)).filter(([name]) => /^(dev|test)/.test(name))
  const [extras, groups] = [forTests(project["optional-dependencies"]), forTests(manifest["dependency-groups"])]
  const listedIn = (entries: typeof extras) => entries.flatMap(([, list]) => list).filter(Predicate.isString)
  return {
    options: lists.flatMap((list) => ["-r", posix.basename(list)]),
    lines,
    own: listedIn([["", project.dependencies], ...extras, ...groups]),
    extras: extras.map(([name]) => name),
    grouped: listedIn(groups),
    manifest,
  }
})

const poetry = "POETRY_VIRTUALENVS_IN_PROJECT=true POETRY_INSTALLER_ONLY_BINARY=:all: poetry"

const install = Effect.fnUntraced(function* (folder: string, files: Files, { carried, files: installed }: Installed) {
  const root = nearest(folder, ["uv.lock", "poetry.lock"], files)
  if (root !== undefined && files.paths.has(resolve(root, "uv.lock"))) {
    const sync = "uv sync --all-extras --all-packages"
    const update = `${sync} --no-build --no-install-workspace`
    return { command: `${update} --locked`, update, offline: `${sync} --frozen`, folder: root }
  }
  if (root !== undefined) {
    const command = `${poetry} install --no-root --all-extras`
    return { command, update: `${poetry} lock && ${command}`, folder: root }
  }
  // Without an environment of the checkout's own, pip would write to the user's.
  const python = carriedPython(folder, carried)
  const scripted = (tree: Files) =>
    Effect.forEach(["setup.py", "setup.cfg"], (name) =>
      Effect.map(tree.read(resolve(folder, name)), (text = "") => fingerprint(name, text)),
    )
  const [was, is] = [yield* requirementsOf(folder, installed), yield* requirementsOf(folder, files)]
  const inScripts = (yield* scripted(files)).join(" ")
  // To install a folder or an address is to run its code.
  const isPackage = (line: string) => /^(-[rc] |\w[^/@]*$)/.test(line)
  const wanted = [...is.options, ...is.own.filter((one) => !was.own.includes(one))]
  if (python === undefined || inScripts !== (yield* scripted(installed)).join(" ")) return undefined
  if (![...is.lines, ...is.own].every(isPackage)) return undefined
  // pip takes nothing out by itself. What another package needs, the install brings back.
  const kept = [...is.lines, ...is.own, ...(inScripts.match(/[\w.-]+/g) ?? []), "pip"].flatMap(nameIn)
  const dropped = [...was.lines, ...was.own].flatMap(nameIn).filter((name) => !kept.includes(name))
  const pip = `${python} -I -m pip`
  const steps = [
    ...(dropped.length > 0 ? [`${pip} uninstall --yes ${quoted(dropped)}`] : []),
    `${pip} install --only-binary :all: ${quoted([...new Set([...wanted, ...(dropped.length > 0 ? is.own : []), "pip"])])}`,
  ]
  const unpinned = ![...is.lines, ...is.own].every((line) => /^(-[rc] |[\w.[\],-]+ *===? *[^\s*]+(\s|;|$))/.test(line))
  return { command: steps.join(" && "), folder, unpinned }
})

const recipe = Effect.fnUntraced(function* (folder: string, files: Files, carried: ReadonlyArray<string>) {
  const { options, lines, own, extras, grouped, manifest } = yield* requirementsOf(folder, files)
  const isPackage = "project" in manifest || files.paths.has(resolve(folder, "setup.py"))
  const root = nearest(folder, ["uv.lock", "poetry.lock"], files)
  const tool = root === undefined ? "pip" : files.paths.has(resolve(root, "uv.lock")) ? "uv" : "poetry"
  const environment = carriedEnvironment(folder, carried) ?? ".venv"
  if (tool === "pip" && !isPackage && options.length === 0 && !carriedEnvironment(folder, carried)) return undefined

  const editable = isPackage ? ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."] : []
  const wanted = quoted([...editable, ...options, ...grouped, "pytest"])
  const locked = root === undefined ? "" : ((yield* files.read(resolve(root, `${tool}.lock`))) ?? "")
  const names = [...lines, ...own, ...(locked.match(/(?<=^name = ")[^"]+/gm) ?? []), "pytest"].flatMap(nameIn)
  const modules = pathsUnder(resolve(folder, "src"), files).flatMap(
    (path) => /src\/(\w+)\/__init__\.py$/.exec(path)?.[1] ?? [],
  )
  return {
    install: {
      uv: "uv sync --locked --all-extras",
      poetry: "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --all-extras",
      pip: `python3 -m venv --clear ${environment} && ${environment}/bin/pip install ${wanted}`,
    }[tool],
    activate: `. ${environment}/bin/activate`,
    brings: [
      ...names.flatMap((name) => [name, name.replace(/^py(thon-)?/, "")]).map((name) => name.replaceAll("-", "_")),
      ...(isPackage ? modules : []),
      `${environment}/bin/python`,
      `${environment}/bin/pytest`,
    ],
    build: isPackage
      ? `${tool === "uv" ? "uv" : `${environment}/bin/python -m`} pip install --no-deps -e .`
      : undefined,
  }
})

export const pythonPackages: Pick<Language, "dependencies" | "recipe" | "offline" | "environments" | "carried"> = {
  dependencies: {
    globs: ["**/{pyproject.toml,setup.cfg,setup.py,uv.lock,poetry.lock}", "**/{*requirements*,requirements/*}.txt"],
    settings: ["**/{uv.toml,poetry.toml,.python-version}"],
    fingerprint,
    install,
  },
  recipe,
  // `uv run` would build the project again, since every file of a checkout is new to it.
  offline: { UV_NO_SYNC: "1", UV_OFFLINE: "1", PIP_RETRIES: "0" },
  environments: (project, home, env) => {
    // Poetry names each for the project's path.
    const name = `*-${Bun.SHA256.hash(project, "base64url").slice(0, 8)}-py*`
    const caches = [
      env.POETRY_CACHE_DIR ?? `${env.XDG_CACHE_HOME ?? `${home}/.cache`}/pypoetry`,
      `${home}/Library/Caches/pypoetry`,
    ]
    const folders = env.POETRY_VIRTUALENVS_PATH
      ? [env.POETRY_VIRTUALENVS_PATH]
      : caches.map((cache) => `${cache}/virtualenvs`)
    const active = env.VIRTUAL_ENV
      ? [{ within: posix.dirname(env.VIRTUAL_ENV), name: Glob.escape(posix.basename(env.VIRTUAL_ENV)) }]
      : []
    return [
      ...active.map((one) => ({ ...one, path: ".venv", isOwn: false })),
      ...folders.map((within) => ({ within, name, path: ".venv", isOwn: true })),
    ]
  },
  carried: {
    matches: (_, entries) => entries.includes("pyvenv.cfg"),
    needs: "bin/python",
    pathHolders: ["pyvenv.cfg", "bin/*", "lib/*/site-packages/{*.pth,*.egg-link,__editable__*.py,_editable_impl_*.py}"],
  },
}
