import { Effect } from "effect"
import { nearest, resolve } from "../paths.js"
import { cargoTest } from "../runners/cargo-test.js"
import { quoted } from "./command-line.js"
import type { Language } from "./language.js"
import { fingerprintOf, graftToml, lockedTomlPackages, parseToml } from "./manifest.js"
import { graftRustTests, modulesOf } from "./rust-tests.js"

const yardstickKeys = [
  ...["test", "package.autotests", "lib.test", "lib.doctest", "lib.harness", "profile.test", "profile.dev"],
  ...["lints", "workspace.lints", "workspace.default-members", "workspace.exclude"],
]

const dependencyKeys = [
  ...["dependencies", "dev-dependencies", "build-dependencies", "target", "workspace.dependencies", "patch", "replace"],
]

export const rust: Language = {
  tests: ["**/{tests,*_tests}.rs"],
  configuration: [
    "**/.cargo/config{,.toml}",
    "**/.config/nextest.toml",
    "**/rust-toolchain{,.toml}",
    "**/{,.}{clippy,rustfmt}.toml",
  ],
  mixed: [
    { globs: ["**/*.rs"], holds: "tests", graft: graftRustTests, links: modulesOf },
    { globs: ["**/Cargo.toml"], holds: "configuration", graft: graftToml(yardstickKeys, ["workspace.members"]) },
  ],
  suppressions: { globs: ["**/*.rs"], pattern: /(?<=#!?\[)(?:allow|expect)\b/g, whole: /^\s*#!\[/, harmless: "warn" },
  tools: ["rustc", "rustfmt", "rustup"],
  expand: (words) =>
    Effect.sync(() => {
      const at = words.findIndex((word, index) => index > 0 && !/^[+-]/.test(word))
      const [program, command = ""] = [words[0], words[at]]
      if (program !== "cargo") return undefined
      // Any other is a program of its own.
      if (!/^(t|test|nextest|build|b|check|c|clippy|fmt|doc|run|r|bench|fetch|clean|)$/.test(command))
        return { runs: [{ command: quoted([`cargo-${command}`]), folder: "" }], files: [] }
      const isTest = command === "test" || command === "t"
      const goingOn = words.includes("--no-fail-fast") ? words : words.toSpliced(at + 1, 0, "--no-fail-fast")
      return { runs: [], files: [], tests: isTest || command === "nextest", ...(isTest && { goingOn }) }
    }),
  runners: [cargoTest],
  testCommand: Effect.fnUntraced(function* (folder, files) {
    const manifest = yield* files.read(resolve(folder, "Cargo.toml"))
    if (manifest === undefined) return undefined
    return parseToml(manifest)?.workspace ? "cargo test --workspace" : "cargo test"
  }),
  dependencies: {
    globs: ["**/Cargo.{toml,lock}"],
    settings: ["**/.cargo/config{,.toml}", "**/rust-toolchain{,.toml}"],
    fingerprint: (path, content) => {
      const table = parseToml(content)
      if (!table) return content
      if (path.endsWith(".toml")) return fingerprintOf(table, dependencyKeys)
      return lockedTomlPackages(table, ({ source }) => source === undefined)
    },
    install: (folder, files) =>
      Effect.sync(() => {
        const root = nearest(folder, ["Cargo.lock"], files)
        // A library often commits no lockfile, and nothing stale is carried that could stand in for one.
        return root === undefined
          ? { command: "cargo fetch", folder, unpinned: true, fetches: true }
          : { command: "cargo fetch --locked", update: "cargo fetch", folder: root, fetches: true }
      }),
  },
  fetch: (folder, files) =>
    nearest(folder, ["Cargo.toml"], files) === undefined ? undefined : { command: "cargo fetch", folder },
  offline: { CARGO_NET_OFFLINE: "true" },
  companions: { globs: ["**/Cargo.lock"] },
  // Not all of `target/`, which is also a name for a module.
  litter: [
    "**/target/debug/",
    "**/target/release/",
    "**/target/tmp/",
    "**/target/CACHEDIR.TAG",
    "**/target/.rust*_*.json",
  ],
  folders: (home, env) => {
    const cargo = env.CARGO_HOME ?? `${home}/.cargo`
    return {
      toolchains: [env.RUSTUP_HOME ?? `${home}/.rustup`, `${cargo}/bin`],
      packages: [`${cargo}/registry`, `${cargo}/git`],
    }
  },
}
