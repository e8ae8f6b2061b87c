import { tap } from "../runners/tap.js"
import type { Language } from "./language.js"

/** They do what their arguments say, and read no settings from the repository. */
export const utilities: ReadonlyArray<string> = [
  ": . [ alias break cd command continue declare echo eval exit export false getopts hash kill local mapfile popd printf",
  "pushd pwd read readonly return set shift shopt test trap true type typeset ulimit umask unset wait which",
  "awk base64 basename bc cat chmod cksum cmp comm cp curl cut date diff dirname du egrep expr fgrep file find fold git",
  "grep gunzip gzip head id install jq ln ls md5sum mkdir mkfifo mktemp mv nl nproc od paste readlink realpath rev rg rm rmdir sed",
  "ps seq sha1sum sha256sum shasum sleep sort stat tac tail tar tee touch tr uname uniq unzip wc whoami xxd yes zcat",
].flatMap((line) => line.split(" "))

/** What holds whatever the language. */
export const conventions: Language = {
  tests: [
    "**/{test,tests,__fixtures__}/**",
    "**/test{,-,_}{data,fixtures,util,utils,helper,helpers}/**",
    // Deeper down these are as often the program's own data.
    "{fixtures,snapshots,golden}/**",
    "**/*.{snap,golden,bats}",
    "**/spec/**/*_spec.*",
    "**/spec/fixtures/**",
  ],
  configuration: ["**/.theseus/**", "**/{.tool-versions,mise.toml,.mise.toml}"],
  tools: utilities,
  runners: [tap],
  litter: [".DS_Store"],
  folders: (home, env) => {
    const asdf = env.ASDF_DATA_DIR ?? `${home}/.asdf`
    const mise = env.MISE_DATA_DIR ?? `${env.XDG_DATA_HOME ?? `${home}/.local/share`}/mise`
    return {
      toolchains: [
        ...["bin", "lib", "libexec", "installs", "plugins", "shims"].map((name) => `${asdf}/${name}`),
        ...["installs", "shims"].map((name) => `${mise}/${name}`),
        `${home}/.tool-versions`,
      ],
    }
  },
}
