import type { Language } from "./language.js"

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
  litter: [".DS_Store"],
  folders: (home, env) => {
    const asdf = env.ASDF_DATA_DIR ?? `${home}/.asdf`
    const mise = env.MISE_DATA_DIR ?? `${env.XDG_DATA_HOME ?? `${home}/.local/share`}/mise`
    const gradle = env.GRADLE_USER_HOME ?? `${home}/.gradle`
    return {
      toolchains: [
        ...["bin", "lib", "libexec", "installs", "plugins", "shims"].map((name) => `${asdf}/${name}`),
        ...["installs", "shims"].map((name) => `${mise}/${name}`),
        `${home}/.tool-versions`,
        `${env.SDKMAN_DIR ?? `${home}/.sdkman`}/candidates`,
      ],
      // Not ~/.m2 or ~/.gradle themselves, whose settings files hold passwords.
      packages: [`${home}/.m2/repository`, `${home}/.m2/wrapper`],
      caches: [`${gradle}/caches`, `${gradle}/wrapper`],
    }
  },
}
