import { Effect } from "effect"
import { goTest } from "../runners/go-test.js"
import { commandLine } from "./command-line.js"
import type { Language } from "./language.js"
import { nearest, pathsUnder, resolve } from "./paths.js"

export const go: Language = {
  tests: ["**/*_test.go"],
  configuration: ["**/.golangci.{yml,yaml,toml,json}", "**/go.work"],
  mixed: [
    // A new module takes its folder out of `./...`.
    { globs: ["**/go.mod"], holds: "configuration", graft: (source, yardstick) => (yardstick === "" ? "" : source) },
  ],
  suppressions: { globs: ["**/*.go"], pattern: /\bnolint\b|\blint:(?:file-)?ignore/g },
  expand: ([program, command, ...args], folder) =>
    Effect.sync(() => {
      if (program !== "go" || command !== "run") return undefined
      const { operands } = commandLine(args, "-tags -ldflags -gcflags -mod", 1)
      const end = operands.findIndex((operand) => !operand.endsWith(".go"))
      return { runs: [], files: operands.slice(0, end === -1 ? undefined : end).map((file) => resolve(folder, file)) }
    }),
  runners: [goTest],
  testCommand: (folder, files) =>
    Effect.sync(() => {
      const inModule = nearest(folder, ["go.mod"], files) !== undefined
      return inModule && pathsUnder(folder, files).some((path) => path.endsWith(".go")) ? "go test ./..." : undefined
    }),
  dependencies: {
    globs: ["**/go.{mod,sum,work,work.sum}"],
    fingerprint: (_, content) =>
      content
        .split("\n")
        .map((line) =>
          line
            .replace(/(^|\s)\/\/.*/, "")
            .trim()
            .replace(/\s+/g, " "),
        )
        .filter((line) => line !== "" && !line.startsWith("module "))
        .join("\n"),
    install: (folder, files) =>
      Effect.sync(() => {
        const root = nearest(folder, ["go.mod", "go.work"], files)
        if (root === undefined) return undefined
        // Vendored packages are in the commit already.
        return {
          command: files.paths.has(resolve(root, "vendor/modules.txt")) ? "true" : "go mod download",
          folder: root,
        }
      }),
  },
  folders: (home, env) => {
    const path = env.GOPATH?.split(":")[0] || `${home}/go`
    return {
      toolchains: [`${home}/sdk`, env.GOBIN || `${path}/bin`, ...(env.GOROOT ? [env.GOROOT] : [])],
      packages: [env.GOMODCACHE || `${path}/pkg/mod`, `${path}/pkg/sumdb`],
      caches: [env.GOCACHE || `${env.XDG_CACHE_HOME ?? `${home}/.cache`}/go-build`],
    }
  },
}
