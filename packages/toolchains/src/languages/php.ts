import { Effect } from "effect"
import { nearest, resolve } from "../paths.js"
import { phpunit } from "../runners/phpunit.js"
import { commandLine, quoted } from "./command-line.js"
import type { Language } from "./language.js"
import { asTable, fingerprintOf, graftJson, parseJson } from "./manifest.js"

export const php: Language = {
  tests: ["**/*Test.php", "**/*.phpt"],
  configuration: [
    "**/{,.}{phpunit,phpcs,psalm,phpmd}{,.dist,-baseline}.xml{,.dist}",
    "**/phpstan{,.dist,-baseline}.{neon,php}{,.dist}",
    "**/.php-cs-fixer{,.dist}.php",
  ],
  mixed: [{ globs: ["**/composer.json"], holds: "configuration", graft: graftJson(["scripts", "config", "extra"]) }],
  suppressions: {
    globs: ["**/*.php"],
    pattern: /@phpstan-ignore[\w-]*|@psalm-suppress|\bphpcs:(?:ignore\w*|disable)/g,
    whole: /phpcs:(ignoreFile|disable)/,
  },
  tools: ["phpstan", "psalm", "phpcs", "php-cs-fixer"],
  expand: Effect.fnUntraced(function* ([program = "", ...args], folder, files) {
    if (/^(simple-)?phpunit(\.phar)?$/.test(program)) {
      const line = commandLine(
        args,
        "-c --configuration --bootstrap --filter --testsuite --group --exclude-group --log-junit",
      )
      const named = [...line.values("-c", "--configuration", "--bootstrap"), ...line.operands]
      return { runs: [], files: named.map((path) => resolve(folder, path)), tests: true }
    }
    if (/^php[\d.]*$/.test(program)) {
      const { operands, has } = commandLine(args, "-d -c -r", 1)
      if (has("-l", "-r")) return { runs: [], files: [] }
      const isTool = /vendor\/bin\/|\.phar$/.test(operands[0] ?? "")
      return isTool
        ? { runs: [{ command: quoted(operands), folder }], files: [] }
        : { runs: [], files: [resolve(folder, operands[0] ?? "")] }
    }
    if (program !== "composer") return undefined
    const [name = ""] = commandLine(args, "").operands.filter((word) => !/^run(-script)?$/.test(word))
    const { scripts } = parseJson((yield* files.read(resolve(folder, "composer.json"))) ?? "") ?? {}
    const events = /^(i|install|u|update|require|remove|dump-?autoload)$/.test(name)
      ? Object.keys(asTable(scripts)).filter((key) => /^(pre|post)-/.test(key))
      : [name]
    const steps = events.flatMap((event) => asTable(scripts)[event] ?? []).map(String)
    const commands = steps.map((step) => step.replace(/^@(php |composer )?/, (_, own) => own ?? "composer "))
    return { runs: commands.map((command) => ({ command, folder })), files: [], path: ["vendor/bin"] }
  }),
  failAtEnd: (path, content) =>
    path.endsWith(".php")
      ? `${content.replace(/\?>\s*$/, "").replace(/(?<![>:$\w])exit\b/g, "exit(1) or exit")}\nexit(1);\n`
      : undefined,
  runners: [phpunit],
  testCommand: (folder, files, carried) =>
    Effect.sync(() => {
      if (
        !["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"].some((name) => files.paths.has(resolve(folder, name)))
      )
        return undefined
      return carried.includes(resolve(folder, "vendor")) ? "vendor/bin/phpunit" : "phpunit"
    }),
  dependencies: {
    globs: ["**/composer.{json,lock}"],
    fingerprint: (_, content) =>
      fingerprintOf(parseJson(content) ?? { content }, [
        "require",
        "require-dev",
        "repositories",
        "packages",
        "packages-dev",
        "content",
      ]),
    install: (folder, files) =>
      Effect.sync(() => {
        const [root, flags] = [nearest(folder, ["composer.lock"], files), "--no-interaction --no-scripts --no-plugins"]
        return root === undefined
          ? { command: `composer update ${flags}`, folder, unpinned: true }
          : { command: `composer install ${flags}`, update: `composer update --minimal-changes ${flags}`, folder: root }
      }),
  },
  recipe: (folder, files) =>
    Effect.succeed(
      files.paths.has(resolve(folder, "composer.json"))
        ? { install: "composer install --no-interaction", brings: ["vendor/bin/phpunit", "vendor/autoload.php"] }
        : undefined,
    ),
  carried: { matches: (name, entries) => name === "vendor" && entries.includes("autoload.php"), pathHolders: [] },
  litter: [".phpunit.result.cache", ".phpunit.cache/"],
}
