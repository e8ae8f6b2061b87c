import { describe, expect, test } from "bun:test"
import { pathWithoutOverlays } from "../../../packages/harness/test/stand-ins.js"
import { runOn } from "../../../packages/harness/test/user-repository.js"
import { hasSandbox, makeRepo, scratchEnv } from "../../../test/world.js"

/** Projects whose command passes once the line marked `answer` holds 42. */
const projects = {
  npm: {
    command: "npm install --offline --no-audit --no-package-lock && npm test",
    files: {
      ".gitignore": "node_modules\n",
      "package.json": JSON.stringify({ dependencies: { lib: "file:lib" }, scripts: { test: "node --test" } }),
      "lib/package.json": JSON.stringify({ name: "lib", version: "1.0.0" }),
      "lib/index.js": "module.exports = 0 /* answer */",
      "a.test.js": 'require("node:test")("answers", (t) => t.assert.equal(require("lib"), 42))',
    },
    source: "lib/index.js",
  },
  python3: {
    command: "python3 -m venv --without-pip /tmp/venv && /tmp/venv/bin/python -m unittest",
    files: {
      "lib.py": "def answer(): return 0 # answer\n",
      "test_lib.py": `import lib, multiprocessing, unittest
class Lib(unittest.TestCase):
    def test_answers(self):
        with multiprocessing.Pool(1) as pool: self.assertEqual(pool.apply(lib.answer), 42)
`,
    },
    source: "lib.py",
  },
  go: {
    command: "go run .",
    files: {
      "go.mod": "module example.test/lib\n\ngo 1.20\n",
      "main.go":
        'package main\n\nconst got = 0 // answer\n\nfunc main() {\n\tif got != 42 {\n\t\tpanic("wrong")\n\t}\n}\n',
    },
    source: "main.go",
  },
  cargo: {
    command: "cargo test --offline --lib",
    files: {
      ".gitignore": "target\nCargo.lock\n",
      "Cargo.toml": '[package]\nname = "lib"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "pub const GOT: u8 = 0 /* answer */;\n#[test]\nfn answers() { assert_eq!(GOT, 42) }\n",
    },
    source: "src/lib.rs",
  },
  make: {
    command: "make check",
    files: {
      ".gitignore": "main\n",
      Makefile: "check: main\n\t./main\n",
      "main.c": "int main(void) { return 42 != 0 /* answer */; }\n",
    },
    source: "main.c",
  },
  git: {
    command: "git commit --allow-empty --message=Try && git log --oneline && git grep 42",
    files: { lib: "0 # answer\n" },
    source: "lib",
  },
}

describe.if(hasSandbox).each([
  ["this", () => process.env.PATH],
  ["an older", pathWithoutOverlays],
])("in %s bubblewrap", (_, path) => {
  for (const [program, { command, files, source }] of Object.entries(projects)) {
    test.if(Bun.which(program) !== null)(`${program} fails on a fault and passes once it is mended`, async () => {
      // One checkout for both runs, since a cold Go cache is slow to fill.
      const agent = `! (${command}) && sed -i '/answer/s/0 /42 /' ${source} && ${command}`

      const mission = await runOn(makeRepo(files), agent, { env: scratchEnv({ PATH: path() }) })

      expect(mission.output).toEndWith("[Exit code 0]")
      expect(mission).toMatchObject({ status: "done", sandbox: "bubblewrap", files: [source] })
    })
  }
})
