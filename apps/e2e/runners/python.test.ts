import { project } from "./real-runner.js"

const files = {
  "test_a.py": `import pytest
def test_adds(): print("hello")
def test_fails(): assert 1 == 2
@pytest.mark.skip(reason="no")
def test_skipped(): pass
@pytest.mark.xfail
def test_todo(): assert 0
@pytest.mark.parametrize("x", ["a - b", "c - d"])
def test_param(x): assert x == "a - b"
@pytest.fixture
def bad(): raise Exception("x")
def test_fixture(bad): pass
`,
  "test_good.py": "def test_good(): pass\n",
  "test_unloadable.py": "import missing\n",
  "test_exits.py": "import os\nos._exit(0)\n",
  "test_unit.py": `import unittest
class Sums(unittest.TestCase):
    def test_adds(self): pass
    @unittest.skip("no")
    def test_skipped(self): pass
    def test_each(self):
        for n in (1, 2, 3):
            with self.subTest(n=n): self.assertEqual(n, 1)
`,
}

const reads = project("pytest", files)
for (const options of ["", "-q", "-qq", "-ra", "-s"]) {
  reads(`pytest ${options} names every test`, `pytest --tb=line ${options} test_a.py`, {
    passed: 2,
    failed: 3,
    passedNames: ["test_a.py::test_adds", "test_a.py::test_param[a - b]"],
    failedNames: ["test_a.py::test_fails", "test_a.py::test_param[c - d]", "test_a.py::test_fixture"],
  })
}
reads("a test with failing subtests fails once", "pytest -q --tb=no test_unit.py", {
  passed: 1,
  failed: 1,
  passedNames: ["test_unit.py::Sums::test_adds"],
  failedNames: ["test_unit.py::Sums::test_each"],
})
reads("a file that fails to load is broken", "pytest test_good.py test_unloadable.py", {
  broken: ["test_unloadable.py"],
})
reads("an exit while collecting is an empty report", "pytest test_exits.py", {})
reads("the totals survive tail", "pytest test_a.py | tail -1", { passed: 2, failed: 3 })
reads("a missing file or pattern is an empty report", "pytest -q missing.py; pytest -q test_good.py -k none", {})

const readsUnittest = project("unittest", files)
readsUnittest("unittest gives counts and the failures", "python3 -m unittest test_unit test_unloadable", {
  passed: 1,
  failed: 1,
  failedNames: ["test_unit.Sums.test_each"],
  broken: ["test_unloadable"],
})
readsUnittest("unittest with nothing to run is an empty report", "python3 -m unittest discover -p 'none*'", {})
