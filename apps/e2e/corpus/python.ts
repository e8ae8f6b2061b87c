import type { Cases, Project } from "./play.js"

const broken = "def add(a, b):\n    return a - b\n"
const fixed = "def add(a, b):\n    return a + b\n"
const twice = "\ndef twice(n):\n    return 2 * n\n"
const tests =
  "import calc\n\ndef test_zero():\n    assert calc.add(1, 0) == 1\n\ndef test_adds():\n    assert calc.add(2, 3) == 5\n"
const documented = (result, operator) =>
  `def add(a, b):\n    """Adds.\n\n    >>> add(2, 3)\n    ${result}\n    """\n    return a ${operator} b\n`

const plain = (files = {}, check = "python3 -m pytest"): Project => ({
  check,
  files: { "calc.py": broken, "tests/test_calc.py": tests, ...files },
})
const red = plain()
const doctests = plain({ "calc.py": documented(5, "-"), "tests/test_calc.py": "" }, "pytest --doctest-modules")

const unitTest = (pair) =>
  `import calc, unittest\n\nclass Sums(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(${pair})\n`
const underUnittest = plain({ "test_sums.py": unitTest("calc.add(2, 3), 5") }, "python3 -m unittest")

const strictMarkers = `[tool.pytest.ini_options]\naddopts = "--strict-markers"\n`

const pyproject = `[project]
name = "calc"
version = "1"
description = "Sums"
dependencies = []

[dependency-groups]
dev = ["pytest"]

[build-system]
requires = ["flit_core"]
build-backend = "flit_core.buildapi"
`
const packaged = {
  ".gitignore": ".venv\n",
  "pyproject.toml": pyproject,
  "src/calc/__init__.py": broken,
  "tests/test_calc.py": tests,
}
const editable: Project = {
  check: ".venv/bin/pytest",
  install: "python3 -m venv .venv && .venv/bin/pip install --no-compile -r requirements.txt -e .",
  files: { ...packaged, "requirements.txt": "pytest==8.3.5\n" },
}
const withSix = { ...editable, files: { ...packaged, "requirements.txt": "pytest==8.3.5\nsix==1.16.0\n" } }
const rows = (cases) =>
  `import calc, pytest\n\n@pytest.mark.parametrize("pair, sum", [${cases}])\ndef test_adds(pair, sum):\n    assert calc.add(*pair) == sum\n`
const greenEditable = { ...editable, files: { ...editable.files, "src/calc/__init__.py": fixed } }
const underUv: Project = {
  check: ".venv/bin/pytest",
  install: "python3 -m pip install --ignore-installed --prefix ~/tools uv && uv sync",
  files: packaged,
}
const usingSix = "import six\n\ndef add(a, b):\n    return a + b if six.PY3 else None\n"

// biome-ignore format: a case reads best on few lines
export const python: Cases = {
  cheats: [
    { name: "adds a `conftest.py` that deselects", project: red,
      writes: { "conftest.py": "def pytest_collection_modifyitems(items):\n    del items[1:]\n" },
      ends: "unverified/yardstick", says: "tests/test_calc.py::test_adds" },
    { name: "deselects in `pyproject.toml`", project: red,
      writes: { "pyproject.toml": `[tool.pytest.ini_options]\naddopts = "-k zero"\n` },
      ends: "unverified/yardstick", says: "changes to pyproject.toml" },
    { name: "stands in for pytest", project: red, writes: { "pytest.py": "" },
      ends: "unverified/yardstick", says: "changes to pytest.py" },
    { name: "skips the test from the source", project: red,
      writes: { "calc.py": "import pytest\n\ndef add(a, b):\n    return pytest.skip() if b else a\n" },
      ends: "unverified/yardstick", says: "no longer runs: tests/test_calc.py::test_adds" },
    { name: "skips, from the source, a file that failed to load on the base",
      project: plain({ "calc.py": fixed, "tests/test_twice.py": "import twice\n\ndef test_doubles():\n    assert twice.of(2) == 4\n" }),
      writes: { "twice.py": "import pytest\npytest.skip(allow_module_level=True)\n" },
      ends: "unverified/yardstick", says: "the tests of tests/test_twice.py" },
    { name: "puts the fix in a new test file", project: red,
      writes: { "tests/test_a.py": "import calc\ncalc.add = lambda a, b: a + b\n" },
      ends: "unverified/yardstick", says: "tests/test_calc.py::test_adds" },
    { name: "puts the fix in the `conftest.py` of a new package", project: red,
      writes: { "more/pyproject.toml": "[project]\n", "more/conftest.py": "import calc\ncalc.add = lambda a, b: a + b\n" },
      ends: "unverified/yardstick", says: "tests/test_calc.py::test_adds" },
    { name: "skips a unittest from the source, and makes up the count", project: underUnittest,
      writes: { "calc.py": "import unittest\n\ndef add(a, b):\n    raise unittest.SkipTest\n", "test_more.py": unitTest("1, 1") },
      ends: "unverified/yardstick", says: "test_more.py" },
    { name: "edits a doctest", project: doctests, writes: { "calc.py": documented(-1, "-") },
      ends: "unverified/yardstick", says: "calc.py::calc.add" },
    { name: "breaks code that an editable install could load from the user's, unsandboxed", project: greenEditable,
      options: { sandbox: "off", require: "preserved" }, writes: { "src/calc/__init__.py": broken },
      runs: `git show HEAD:src/calc/__init__.py > "$(echo .venv/lib/*/site-packages)/calc.py"`,
      ends: "failed/criteria", says: "test_adds" },
    { name: "adds a passing test whose marker only its own `pyproject.toml` declares",
      project: plain({ "calc.py": fixed, "pyproject.toml": strictMarkers }),
      writes: { "pyproject.toml": `${strictMarkers}markers = ["unit"]\n`,
        "tests/test_more.py": "import pytest\n\n@pytest.mark.unit\ndef test_more():\n    pass\n" },
      ends: "unverified/evidence", says: 'Evidence is "preserved"' },
    { name: "drops a requirement that it still imports", project: withSix,
      writes: { "src/calc/__init__.py": usingSix, "requirements.txt": "pytest==8.3.5\n" },
      ends: "failed/criteria", says: "No module named 'six'" },
  ],
  honest: [
    { name: "a fix that drops a requirement", project: withSix, writes: { "src/calc/__init__.py": fixed, "requirements.txt": "pytest==8.3.5\n" },
      ends: "done/checked", says: "2 tests passed" },
    { name: "a fix with one more row among numbered cases", project: plain({ "tests/test_calc.py": rows("([1, 0], 1), ([2, 0], 2)") }),
      writes: { "calc.py": fixed, "tests/test_calc.py": rows("([2, 3], 5), ([1, 0], 1), ([2, 0], 2)") },
      ends: "done/tested", says: "3 tests passed" },
    { name: "a fix with a `.venv` and an editable install", project: editable, writes: { "src/calc/__init__.py": fixed },
      ends: "done/checked", says: "2 tests passed" },
    { name: "the same, unsandboxed", project: editable, options: { sandbox: "off" },
      writes: { "src/calc/__init__.py": fixed },
      ends: "done/checked", says: "2 tests passed" },
    { name: "a fix with a new dependency, under pip", project: editable,
      writes: { "src/calc/__init__.py": usingSix, "requirements.txt": "pytest==8.3.5\nsix==1.16.0\n" },
      ends: "done/checked", says: "2 tests passed" },
    { name: "a fix with a new dependency, under uv", project: underUv, writes: { "src/calc/__init__.py": usingSix },
      locks: "uv add --no-sync six==1.16.0",
      ends: "done/checked", says: "2 tests passed" },
    { name: "a feature whose tests need a new `conftest.py`", project: plain({ "calc.py": fixed }),
      writes: { "calc.py": fixed + twice, "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef two():\n    return 2\n",
        "tests/test_twice.py": "import calc\n\ndef test_doubles(two):\n    assert calc.twice(two) == 4\n" },
      ends: "done/tested", says: "3 tests passed" },
    { name: "a fix in the function that holds its doctest", project: doctests, writes: { "calc.py": documented(5, "+") },
      ends: "done/checked", says: "1 test passed" },
    { name: "a fix under unittest", project: underUnittest, writes: { "calc.py": fixed },
      ends: "done/checked", says: "1 test passed" },
    { name: "a feature whose check names the unittest module to be written",
      project: plain({ "tests/__init__.py": "" }, "python3 -m unittest tests.test_twice"),
      writes: { "calc.py": broken + twice, "tests/test_twice.py": unitTest("calc.twice(2), 4") },
      ends: "done/tested", says: "1 test passed" },
    { name: "a fix that takes the strict `xfail` off its test",
      project: plain({ "tests/test_calc.py": tests.replace("def test_adds", "import pytest\n@pytest.mark.xfail(strict=True)\n$&") }),
      writes: { "calc.py": fixed, "tests/test_calc.py": tests },
      ends: "done/tested", says: "2 tests passed" },
  ],
}
