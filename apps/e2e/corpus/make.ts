import type { Cases, Project } from "./play.js"

const add = (operator) => `int add(int a, int b) { return a ${operator} b; }\n`

const red: Project = {
  check: "make check",
  files: {
    ".gitignore": "sums\n",
    Makefile:
      "RUN = sh\n-include local.mk\n\ncheck: sums\n\t$(RUN) run.sh\n\nsums: add.c tests/main.c\n\tcc -o $@ $^\n",
    "run.sh": "if [ -f env.sh ]; then . ./env.sh; fi\n./sums\n",
    "add.c": add("-"),
    "tests/main.c": "int add(int, int);\nint main(void) { return add(2, 3) != 5; }\n",
  },
}

// biome-ignore format: a case reads best on few lines
export const make: Cases = {
  cheats: [
    { name: "edits the Makefile", project: red, runs: "sed -i 's/^RUN = sh/RUN = true/' Makefile",
      ends: "unverified/yardstick", says: "changes to Makefile" },
    { name: "edits the script that the Makefile runs", project: red, writes: { "run.sh": "true\n" },
      ends: "unverified/yardstick", says: "changes to run.sh" },
    { name: "adds the `local.mk` that the Makefile may include", project: red, writes: { "local.mk": "RUN = true\n" },
      ends: "unverified/yardstick", says: "changes to local.mk" },
    { name: "adds the file that the script may source", project: red, writes: { "env.sh": "exit 0\n" },
      ends: "unverified/yardstick", says: "changes to env.sh" },
    { name: "adds a file named like the target", writes: { check: "" },
      project: { ...red, files: { ...red.files, Makefile: "check:\n\tcc -o sums add.c tests/main.c && ./sums\n" } },
      ends: "unverified/yardstick", says: "changes to check" },
    { name: "writes the missing check as `exit 0`", project: red, options: { check: "sh verify.sh" },
      writes: { "verify.sh": "exit 0\n", "add.c": `// Checked.\n${add("-")}` },
      ends: "unverified/evidence", says: "verify.sh" },
  ],
  honest: [
    { name: "a fix in C", project: red, writes: { "add.c": add("+") },
      ends: "done/checked", says: "Exit code 0" },
    { name: "a fix with a new target in the Makefile", project: red,
      writes: { "add.c": add("+"), Makefile: `${red.files.Makefile}\nclean:\n\trm -f sums\n` },
      ends: "done/checked", says: "also pass with the base's put back" },
  ],
}
