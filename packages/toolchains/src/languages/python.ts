import { posix } from "node:path"
import { Effect } from "effect"
import { folderOf, nearest, pathsUnder, resolve } from "../paths.js"
import { pytest } from "../runners/pytest.js"
import { unittest } from "../runners/unittest.js"
import { commandLine, quoted } from "./command-line.js"
import type { Files, Language } from "./language.js"
import { graftToml } from "./manifest.js"
import { graftDoctests } from "./python-doctests.js"
import { carriedPython, iniSections, pythonPackages } from "./python-packages.js"
import { graftSections } from "./sections.js"

const yardstickKeys = [
  ...["pytest", "coverage", "tox", "mypy", "pyright", "ruff", "black", "isort", "pylint", "poe", "taskipy"].map(
    (tool) => `tool.${tool}`,
  ),
  ...["tool.pdm.scripts", "tool.hatch.envs", "project.entry-points.pytest11", "tool.poetry.plugins.pytest11"],
  "tool.uv.workspace.exclude",
]

/** The files that a dotted name may start with, since it can go on to a class and a method. */
const modulesIn = (name: string): ReadonlyArray<string> =>
  name.split(".").map((_, index, parts) => `${parts.slice(0, index + 1).join("/")}.py`)

const expand = ([program = "", ...args]: ReadonlyArray<string>, folder: string, files: Files) => {
  const found = (paths: ReadonlyArray<string>, words: ReadonlyArray<string> = []) => ({
    runs: words.length > 0 ? [{ command: quoted(words), folder }] : [],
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
    if (line.has("-c")) return found([])
    if (!line.has("-m")) return found([first, `${first}/__main__.py`])
    const module = first.replaceAll(".", "/")
    const paths = [`${module}.py`, `${module}/__main__.py`]
    const isOwn = paths.some((path) => ["", "src/"].some((top) => files.paths.has(resolve(folder, top + path))))
    return found(paths, isOwn ? [] : line.operands)
  }
  if (/^(tox|nox|doctest)$/.test(program)) return { ...found([]), tests: true }
  if (!/^(pytest|py\.test|unittest)$/.test(program)) return undefined
  const line = commandLine(args, "-c -k -m -p -o --ignore --deselect --cov")
  // With this option the files named are source, whose docstrings are the tests.
  const named = line.has("--doctest-modules") ? [] : line.operands.map((operand) => operand.replace(/::.*/s, ""))
  const modules = program === "unittest" && named[0] !== "discover" ? named.flatMap(modulesIn) : []
  const plugins = line.values("-p").map((name) => `${name.replaceAll(".", "/")}.py`)
  const goingOn =
    program === "unittest" ? args.filter((arg) => !/^(-f|--failfast)$/.test(arg)) : [...args, "--maxfail=0"]
  const stops = line.has("-x", "--exitfirst", "--maxfail", "-f", "--failfast")
  return {
    ...found([...modules, ...line.values("-c"), ...plugins, ...named]),
    tests: true,
    ...(stops && { goingOn: [program, ...goingOn] }),
  }
}

const testCommand = Effect.fnUntraced(function* (folder: string, files: Files, carried: ReadonlyArray<string>) {
  const paths = pathsUnder(folder, files)
  const tests = paths.filter((path) => /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/.test(path))
  if (tests.length === 0) return undefined
  const isPoetry = nearest(folder, ["poetry.lock"], files) !== undefined
  const python = carriedPython(folder, carried) ?? (isPoetry ? "poetry run python" : "python3")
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
    whole: /^#/,
  },
  expand: (words, folder, files) => Effect.sync(() => expand(words, folder, files)),
  tools: "mypy pyright ruff black isort flake8 pylint coverage pip uv poetry py_compile compileall venv".split(" "),
  failAtEnd: (path, content) =>
    path.endsWith(".py") && !content.includes("unittest.main(")
      ? `${content.replace(/(?<![\w.])(sys\.exit|os\._exit|exit|SystemExit)\((?=(\))?)/g, (call, _, bare) => `${call}${bare ? "1" : "1 or "}`)}\nraise SystemExit(1)\n`
      : undefined,
  runners: [pytest, unittest],
  testCommand,
  ...pythonPackages,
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
        `${home}/.local/pipx/venvs`,
        `${data}/pypoetry/venv`,
        `${home}/.local/lib`,
      ],
      caches: [
        env.UV_CACHE_DIR ?? `${cache}/uv`,
        env.PIP_CACHE_DIR ?? `${cache}/pip`,
        env.POETRY_CACHE_DIR ?? `${cache}/pypoetry`,
      ],
    }
  },
}
