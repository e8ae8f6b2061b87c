import { Effect } from "effect"
import { nearest, pathsUnder, resolve } from "../paths.js"
import { goTest } from "../runners/go-test.js"
import { commandLine } from "./command-line.js"
import type { Language } from "./language.js"

export const go: Language = {
  tests: ["**/*_test.go"],
  configuration: ["**/.golangci.{yml,yaml,toml,json}", "**/{go.work,staticcheck.conf}"],
  mixed: [
    // A new module takes its folder out of `./...`.
    { globs: ["**/go.mod"], holds: "configuration", graft: (source, yardstick) => Effect.succeed(yardstick && source) },
  ],
  suppressions: { globs: ["**/*.go"], pattern: /\bnolint\b|\blint:(?:file-)?ignore/g, whole: /file-ignore/ },
  expand: ([program, command, ...args], folder) =>
    Effect.sync(() => {
      if (program !== "go" && program !== "gotestsum") return undefined
      if (command !== "run") return { runs: [], files: [], tests: command === "test" || program === "gotestsum" }
      const { operands } = commandLine(args, "-tags -ldflags -gcflags -mod", 1)
      const end = operands.findIndex((operand) => !operand.endsWith(".go"))
      return { runs: [], files: operands.slice(0, end === -1 ? undefined : end).map((file) => resolve(folder, file)) }
    }),
  tools: ["gofmt", "goimports", "golangci-lint", "staticcheck"],
  // A deferred call is skipped when the program exits.
  failAtEnd: (path, content) =>
    path.endsWith("_test.go")
      ? content.replace(/^func Test\w*\((?!_ )(\w+) \*testing\.T\) \{/gm, "$& defer $1.Fail();")
      : undefined,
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
        const update = files.paths.has(resolve(root, "go.mod")) ? "go mod tidy" : "go mod download"
        // Vendored packages are in the commit already.
        return files.paths.has(resolve(root, "vendor/modules.txt"))
          ? { command: "true", update: `${update} && go mod vendor`, folder: root, fetches: true }
          : { command: "go mod download", update, folder: root, fetches: true }
      }),
  },
  fetch: (folder, files) => {
    const root = nearest(folder, ["go.mod", "go.work"], files)
    return root === undefined ? undefined : { command: "go mod download", folder: root }
  },
  offline: { GOPROXY: "off" },
  folders: (home, env) => {
    const path = env.GOPATH?.split(":")[0] || `${home}/go`
    return {
      toolchains: [`${home}/sdk`, env.GOBIN || `${path}/bin`, ...(env.GOROOT ? [env.GOROOT] : [])],
      packages: [env.GOMODCACHE || `${path}/pkg/mod`, `${path}/pkg/sumdb`],
      caches: [env.GOCACHE || `${env.XDG_CACHE_HOME ?? `${home}/.cache`}/go-build`],
    }
  },
}
