import { Effect } from "effect"
import { nearest, pathsUnder, resolve } from "../paths.js"
import { rubyTests } from "../runners/ruby-tests.js"
import { commandLine, quoted } from "./command-line.js"
import type { Expansion, Language } from "./language.js"

const gemLine = /^[ \t]*(gem|\w+\.add_\w*dependency)\b.*\n?/gm

const expand = (words: ReadonlyArray<string>, folder: string): Expansion | undefined => {
  const [program = "", ...args] = words
  const named = (paths: ReadonlyArray<string>) => paths.map((path) => resolve(folder, path.replace(/:\d+$/, "")))
  if (program === "bundle")
    return { runs: args[0] === "exec" ? [{ command: quoted(args.slice(1)), folder }] : [], files: [] }
  if (program === "ruby") {
    const line = commandLine(args, "-I -r -e -C", 1)
    if (line.has("-S")) return { runs: [{ command: quoted(line.operands), folder }], files: [] }
    return line.has("-e")
      ? { runs: [], files: [], tests: true }
      : { runs: [], files: line.has("-c") ? [] : named(line.operands.slice(0, 1)) }
  }
  if (!/^(rspec|rake|rails|minitest)$/.test(program)) return undefined
  const line = commandLine(args, "-I -r --require -f --format -o --out -e --example -t --tag -O --options --rakefile")
  return {
    runs: [],
    files: named([
      ...line.operands.filter((word) => word.includes(".rb")),
      ...line.values("-O", "--options", "--rakefile"),
    ]),
    tests: true,
  }
}

export const ruby: Language = {
  tests: ["**/{*_test,*_spec,test_*}.rb", "**/spec/{*_helper.rb,support/**,factories/**}", "**/features/**/*.feature"],
  configuration: [
    "**/.{rspec,rspec-local,simplecov,ruby-version,standard.yml,rubocop.yml,rubocop_todo.yml}",
    "**/.bundle/config",
  ],
  build: ["**/{Rakefile,rakefile,Rakefile.rb}", "**/*.rake"],
  mixed: [
    {
      // A Gemfile is a program, which runs before the tests do.
      globs: ["**/Gemfile"],
      holds: "configuration",
      graft: (source, yardstick) => {
        const program = (text: string) =>
          text
            .replace(gemLine, "")
            .replace(/^\s*(#|group\b|end\b).*/gm, "")
            .replace(/\s+/g, " ")
            .trim()
        const gems = (source.match(gemLine) ?? []).join("")
        return Effect.succeed(
          program(source) === program(yardstick) ? source : yardstick && `${yardstick.replace(gemLine, "")}\n${gems}`,
        )
      },
    },
  ],
  suppressions: {
    globs: ["**/*.rb"],
    pattern: /\b(?:rubocop|standard):(?:disable|todo)\b|:nocov:/g,
    whole: /^# *\w+:\w+ +all\b/,
  },
  tools: ["rubocop", "standardrb", "gem"],
  expand: (words, folder) => Effect.sync(() => expand(words, folder)),
  failAtEnd: (path, content) =>
    path.endsWith(".rb") && !/^__END__/m.test(content)
      ? `${content.replace(/(?<![.\w])exit!?(?=[ (\n])/g, "abort || exit")}\nabort\n`
      : undefined,
  runners: [rubyTests],
  testCommand: (folder, files) =>
    Effect.sync(() => {
      const paths = pathsUnder(folder, files).map((path) => path.slice(folder.length).replace(/^\//, ""))
      const bundled = paths.includes("Gemfile") ? "bundle exec " : ""
      if (paths.some((path) => /^spec\/.*_spec\.rb$/.test(path))) return `${bundled}rspec`
      if (!paths.some((path) => /^test\/.*\.rb$/.test(path))) return undefined
      if (paths.includes("bin/rails")) return "bin/rails test"
      if (paths.includes("Rakefile")) return `${bundled}rake test`
      return `${bundled}ruby -Ilib -Itest -e 'Dir["./test/**/{test_*,*_test}.rb"].sort.each { |file| require file }'`
    }),
  dependencies: {
    globs: ["**/{Gemfile,Gemfile.lock,*.gemspec}"],
    fingerprint: (path, content) =>
      path.endsWith(".lock")
        ? content.replace(/^PATH\r?\n(?: .*\r?\n)*/m, "")
        : (content.match(gemLine) ?? []).map((line) => line.trim()).join(),
    install: (folder, files) =>
      Effect.sync(() => {
        const root = nearest(folder, ["Gemfile"], files)
        return {
          command: "true",
          folder: root ?? folder,
          ...(root !== undefined && { offline: "bundle check || bundle install --local" }),
        }
      }),
  },
  carried: {
    matches: (name, entries) => (name === "bundle" && entries.includes("ruby")) || name === ".bundle",
    pathHolders: [],
  },
  companions: { globs: ["**/Gemfile.lock"] },
  litter: ["spec/examples.txt", ".rspec_status"],
  folders: (home, env) => ({
    toolchains: [env.RBENV_ROOT ?? `${home}/.rbenv`, `${home}/.rubies`, `${home}/.rvm/rubies`],
    packages: [
      ...(env.GEM_HOME ? [env.GEM_HOME] : []),
      `${home}/.gem/ruby`,
      `${env.XDG_DATA_HOME ?? `${home}/.local/share`}/gem/ruby`,
      `${home}/.rvm/gems`,
    ],
  }),
}
