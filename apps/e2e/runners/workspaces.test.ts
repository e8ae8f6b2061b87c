import { project } from "./real-runner.js"

const member = (name: string) => ({
  [`packages/${name}/package.json`]: JSON.stringify({ name, scripts: { test: "node --test" } }),
  [`packages/${name}/a.test.js`]: `const { describe, it } = require("node:test")
describe("${name}", () => { it("works", () => {}) })`,
})

const reads = project("workspaces", {
  "package.json": JSON.stringify({ private: true, workspaces: ["packages/*"] }),
  "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
  ...member("one"),
  ...member("two"),
})

for (const command of ["pnpm -r test", "npm test --workspaces", "bun run --filter '*' test"]) {
  reads(`${command} adds up its packages`, command, { passed: 2, passedNames: ["one > works", "two > works"] })
}
