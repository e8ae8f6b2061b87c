import { expect, test } from "bun:test"
import { Effect } from "effect"
import { filesOf } from "../test/files-of.js"
import { scriptsRunBy } from "./scripts.js"

const manifest = (name: string, scripts: Record<string, string>) => JSON.stringify({ name, scripts })

const files = filesOf({
  "x.sh": "",
  "check.js": "",
  "check.py": "",
  "hook.js": "",
  "src/a.js": "",
  "sub/y.sh": "",
  "ci/all": `#!/usr/bin/env bash\n. "$(dirname "$0")/lib.sh"\ncd "$(dirname "$0")/.."\n./ci/all\nnode check.js`,
  "ci/lib.sh": "cat <<EOF\nnode src/a.js\nEOF\n# node src/a.js\nif true; then python3 check.py; fi",
  "package.json": manifest("root", {
    pretest: "./x.sh",
    test: "npm run unit",
    unit: "node check.js",
    "check:a": "node hook.js",
    loop: "npm run loop -- again && node hook.js",
  }),
  "packages/one/package.json": manifest("one", { test: "node one.js" }),
  "packages/one/one.js": "",
  "packages/two/package.json": manifest("two", { test: "node two.js" }),
  "packages/two/two.js": "",
  Makefile: `include rules.mk\nall: src/a.js\n\tcat $<\ntest: lint | x.out\n\t@$(PY) check.py\n\t$(MAKE) -C sub\nother:\n\t./x.sh`,
  "rules.mk": "PY ?= python3\nlint: test\n\t-for f in a; do \\\n\tnode check.js $$f; done\n%.out: %.sh\n\tsh $< > $@",
  "optional/Makefile": "-include local.mk mk/*.mk\n.PHONY: lint\ncheck: a.c\n\ttrue\nlint:\n\ttrue",
  "sub/Makefile": "first:\n\t./y.sh",
})

const scriptsOf = (command) => Effect.runPromise(scriptsRunBy({ command, folder: "" }, files))

test.each<[string, Array<string>]>([
  ["./x.sh", ["x.sh"]],
  ["bash -euo pipefail x.sh src/a.js", ["x.sh"]],
  ["source x.sh; sh < sub/y.sh", ["x.sh", "sub/y.sh"]],
  ["node --require ./hook check.js src/a.js", ["hook.js", "check.js"]],
  ["A=1 env B=2 timeout 5 python3 -u check.py 2>&1 | tail -3", ["check.py"]],
  ["uv run python -m check", ["check.py"]],
  ["pytest -q check.py::test_a --ignore src/a.js", ["check.py"]],
  ["node --test ch*.js", ["check.js"]],
  ["npx tsx check.js", ["check.js"]],
  ["bun check.js", ["check.js"]],
  ["(cd sub && ./y.sh) && ./x.sh", ["sub/y.sh", "x.sh"]],
  [`sh -c 'cd sub; bash "y.sh"'`, ["sub/y.sh"]],
  ['test "$(node check.js)" = 1', ["check.js"]],
  ["ci/all", ["ci/all", "ci/lib.sh", "check.py", "check.js"]],
  ["npm test", ["x.sh", "check.js"]],
  ["cd sub && yarn unit", ["check.js"]],
  ["run-s 'check:*'", ["hook.js"]],
  ["npm run loop", ["hook.js"]],
  ["pnpm --filter two test", ["packages/two/two.js"]],
  ["npm --prefix packages/one test", ["packages/one/one.js"]],
  ["cd packages && pnpm -r run test", ["packages/one/one.js", "packages/two/two.js"]],
  ["make test", ["Makefile", "rules.mk", "check.js", "check.py", "x.sh", "sub/Makefile", "sub/y.sh"]],
  ["make -C sub", ["sub/Makefile", "sub/y.sh"]],
  ["make -j 2 all", ["Makefile", "rules.mk"]],
  ["make other", ["Makefile", "rules.mk", "x.sh"]],
  ["grep x src/a.js && tsc src/a.js && cat x.sh > check.js", []],
  ["node --check src/a.js; bash -n x.sh; python3 -m py_compile check.py; bun build src/a.js", []],
  ["node -e 'console.log(1)' src/a.js; echo './x.sh'", []],
  ["../x.sh; /x.sh; x.sh; ./missing.sh", []],
  ["echo 'unclosed $( ` \" ) ) <<", []],
])("%s", async (command, expected) => {
  expect([...(await scriptsOf(command)).found].toSorted()).toEqual(expected.toSorted())
})

test.each([
  ["make -C optional", ["optional/local.mk", "optional/mk/a.mk", "optional/GNUmakefile", "optional/check"]],
  ["make -C optional lint", ["optional/local.mk", "optional/mk/a.mk", "optional/GNUmakefile"]],
  ["[ -f env.sh ] && . ./env.sh; sh new.sh", ["env.sh"]],
])("a new file can change what `%s` runs", async (command, expected) => {
  const optional = ["local.mk", "mk/a.mk", "GNUmakefile", "check", "lint", "a.c"].map((name) => `optional/${name}`)
  expect([...optional, "env.sh", "new.sh"].filter((await scriptsOf(command)).isOverride)).toEqual(expected)
})
