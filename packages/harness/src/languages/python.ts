import { posix } from "node:path"
import { Effect } from "effect"
import { pytest } from "../runners/pytest.js"
import { unittest } from "../runners/unittest.js"
import { commandLine, quoted } from "./command-line.js"
import type { Files, Language } from "./language.js"
import { asTable, fingerprintOf, graftToml, lockedTomlPackages, parseToml } from "./manifest.js"
import { folderOf, nearest, pathsUnder, resolve } from "./paths.js"
import { graftDoctests } from "./python-doctests.js"
import { graftSections, sectionsAt } from "./sections.js"

const yardstickKeys = [
  ...["pytest", "coverage", "tox", "mypy", "pyright", "ruff", "black", "isort", "pylint", "poe", "taskipy"].map(
    (tool) => `tool.${tool}`,
  ),
  ...["tool.pdm.scripts", "tool.hatch.envs", "project.entry-points.pytest11", "tool.poetry.plugins.pytest11"],
  "tool.uv.workspace.exclude",
]

const dependencyKeys = [
  ...["project.dependencies", "project.optional-dependencies", "dependency-groups", "tool.uv"],
  ...["tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group"],
]

const iniSections = sectionsAt(/^\uFEFF?\[([^\]\n]*)\]/gm)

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

/** The interpreter of the nearest virtual environment that is carried, as a path from `folder`. */
const carriedPython = (folder: string, carried: ReadonlyArray<string>): string | undefined => {
  const [environment] = carried
    .filter(
      (path) =>
        !path.endsWith("node_modules") && (folderOf(path) === "" || `${folder}/`.startsWith(`${folderOf(path)}/`)),
    )
    .toSorted((a, b) => folderOf(b).length - folderOf(a).length)
  return environment && quoted([posix.relative(`/${folder}`, `/${environment}/bin/python`)])
}

/** The files that a dotted name may start with, since it can go on to a class and a method. */
const modulesIn = (name: string): ReadonlyArray<string> =>
  name.split(".").map((_, index, parts) => `${parts.slice(0, index + 1).join("/")}.py`)

const expand = ([program = "", ...args]: ReadonlyArray<string>, folder: string) => {
  const found = (paths: ReadonlyArray<string>, words: ReadonlyArray<string> = []) => ({
    runs: [{ command: quoted(words), folder }],
    files: paths.map((path) => resolve(folder, path)),
  })
  if (/^(uv|poetry|pdm|pipenv|hatch|coverage)$/.test(program) && args[0] === "run") {
    const line = commandLine(args.slice(1), "--with --group --extra --package --project --python --source --rcfile", 1)
    const isPython = line.has("-m") || line.operands[0]?.endsWith(".py")
    return found([], [...(isPython ? ["python"] : []), ...(line.has("-m") ? ["-m"] : []), ...line.operands])
  }
  if (/^(python|pypy)[\d.]*$/.test(program)) {
    const line = commandLine(args, "-W -X", 1)
    const [first = ""] = line.operands
    if (line.has("-c")) return undefined
    if (!line.has("-m")) return found([first, `${first}/__main__.py`])
    const module = first.replaceAll(".", "/")
    return found([`${module}.py`, `${module}/__main__.py`], line.operands)
  }
  if (!/^(pytest|py\.test|unittest)$/.test(program)) return undefined
  const line = commandLine(args, "-c -k -m -p -o --ignore --deselect --cov")
  // With this option the files named are source, whose docstrings are the tests.
  const named = line.has("--doctest-modules") ? [] : line.operands.map((operand) => operand.replace(/::.*/s, ""))
  const modules = program === "unittest" && named[0] !== "discover" ? named.flatMap(modulesIn) : []
  return found([
    ...modules,
    ...line.values("-c"),
    ...line.values("-p").map((name) => `${name.replaceAll(".", "/")}.py`),
    ...named,
  ])
}

const testCommand = Effect.fnUntraced(function* (folder: string, files: Files, carried: ReadonlyArray<string>) {
  const paths = pathsUnder(folder, files)
  const tests = paths.filter((path) => /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/.test(path))
  if (tests.length === 0) return undefined
  const python = carriedPython(folder, carried) ?? "python3"
  const settings = ["pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "requirements.txt", "requirements-dev.txt"]
  for (const path of [...settings.map((name) => resolve(folder, name)), ...tests.slice(0, 20)]) {
    const content = (yield* files.read(path)) ?? ""
    if (/\bpytest\b|^def test_/m.test(content)) return `${python} -m pytest`
  }
  if (paths.some((path) => /(^|\/)conftest\.py$/.test(path))) return `${python} -m pytest`
  // Discovery does not enter a folder that is not a package.
  const start = folderOf(tests[0] ?? "")
  const isFound = start === folder || files.paths.has(resolve(start, "__init__.py"))
  return `${python} -m unittest discover${isFound ? "" : ` -s ${quoted([posix.relative(`/${folder}`, `/${start}`)])}`}`
})

const install = Effect.fnUntraced(function* (folder: string, files: Files, carried: ReadonlyArray<string>) {
  const root = nearest(folder, ["uv.lock", "poetry.lock"], files)
  if (root !== undefined) {
    const command = files.paths.has(resolve(root, "uv.lock"))
      ? "uv sync --locked --all-extras --all-packages --no-build"
      : "POETRY_VIRTUALENVS_IN_PROJECT=true POETRY_INSTALLER_ONLY_BINARY=:all: poetry install --no-root --all-extras"
    return { command, folder: root }
  }
  // Without an environment of the checkout's own, pip would write to the user's.
  const python = carriedPython(folder, carried)
  const lists = pathsUnder(folder, files).filter(
    (path) => folderOf(path) === folder && /requirements.*\.txt$/.test(path),
  )
  if (python === undefined || lists.length === 0) return undefined
  for (const list of lists) {
    const lines = requirementsIn((yield* files.read(list)) ?? "")
    if (!lines.every((line) => /^(-[rc] |[\w.[\],-]+ *===? *[^\s*]+(\s|;|$))/.test(line))) return undefined
  }
  const options = quoted(lists.flatMap((list) => ["-r", posix.basename(list)]))
  return { command: `${python} -m pip install --only-binary :all: ${options}`, folder }
})

export const python: Language = {
  // pytest loads any conftest.py that it meets, so even a new package's is kept from the base's tests.
  tests: ["**/{test_*,*_test,tests,conftest}.py", "test.py"],
  configuration: [
    "**/{conftest,sitecustomize,usercustomize,noxfile}.py",
    "**/{,.}{pytest.ini,pytest.toml,mypy.ini,ruff.toml,pylintrc}",
    "**/{tox.ini,tox.toml,.coveragerc,.flake8,pyrightconfig.json,uv.toml,poetry.toml,.python-version}",
    // These folders come first on the import path, so what is in them can stand in for the runner or plug into it.
    "{,src/}{pytest,_pytest,pluggy,unittest}{.py,.pyc,/**}",
    "{,src/}*.{dist-info,egg-info}/entry_points.txt",
  ],
  mixed: [
    { globs: ["**/*.py"], holds: "tests", graft: graftDoctests },
    {
      globs: ["**/pyproject.toml"],
      holds: "configuration",
      graft: graftToml(yardstickKeys, ["tool.uv.workspace.members"]),
    },
    {
      globs: ["**/setup.cfg"],
      holds: "configuration",
      graft: graftSections(iniSections, (name) =>
        /^(tool:pytest|pytest|coverage:|tox:|testenv|flake8|mypy|aliases)/.test(name),
      ),
    },
  ],
  suppressions: {
    globs: ["**/*.{py,pyi}"],
    pattern: /\bnoqa\b|\b(?:type|pyright|mypy): *ignore|\bpylint: *disable/gi,
  },
  expand: (words, folder) => Effect.sync(() => expand(words, folder)),
  runners: [pytest, unittest],
  testCommand,
  dependencies: {
    globs: ["**/{pyproject.toml,setup.cfg,setup.py,uv.lock,poetry.lock}", "**/{*requirements*,requirements/*}.txt"],
    fingerprint,
    install,
  },
  carried: {
    matches: (_, entries) => entries.includes("pyvenv.cfg"),
    pathHolders: ["pyvenv.cfg", "bin/*", "lib/*/site-packages/{*.pth,*.egg-link,__editable__*.py,_editable_impl_*.py}"],
  },
  litter: [
    "__pycache__/",
    "*.pyc",
    "*.egg-info/",
    ".pytest_cache/",
    ".mypy_cache/",
    ".ruff_cache/",
    ".hypothesis/",
    ".tox/",
    ".venv/",
    ".coverage",
  ],
  folders: (home, env) => {
    const data = env.XDG_DATA_HOME ?? `${home}/.local/share`
    const cache = env.XDG_CACHE_HOME ?? `${home}/.cache`
    const pyenv = env.PYENV_ROOT ?? `${home}/.pyenv`
    return {
      toolchains: [
        ...["bin", "libexec", "plugins", "pyenv.d", "shims", "version", "versions"].map((name) => `${pyenv}/${name}`),
        env.UV_PYTHON_INSTALL_DIR ?? `${data}/uv/python`,
        `${data}/uv/tools`,
        `${data}/pipx/venvs`,
        `${data}/pypoetry/venv`,
        `${home}/.local/lib`,
      ],
      caches: [env.UV_CACHE_DIR ?? `${cache}/uv`, env.PIP_CACHE_DIR ?? `${cache}/pip`, `${cache}/pypoetry`],
    }
  },
}
