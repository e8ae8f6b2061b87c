// `bun run package:plugins [PIN]` writes the plugin's release layouts to build/plugins.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import manifest from "../../package.json" with { type: "json" }
import { faultsOf } from "./validate-release.js"

const root = join(import.meta.dir, "../..")

/** Each is a marketplace of one plugin, which a host can add as it is. */
const layouts = {
  "claude-code": { marketplace: ".claude-plugin/marketplace.json", otherManifest: ".codex-plugin" },
  codex: { marketplace: ".agents/plugins/marketplace.json", otherManifest: ".claude-plugin" },
}

export const publishedPin: string = `${manifest.name}@${manifest.version}`

/** With no global install, setup runs through npx, and all else calls the runtime that setup kept. */
const released = (skill: string, pin: string): string =>
  skill
    .replace(/<!-- install -->.*<!-- \/install -->/s, "This needs Node and npx, and installs nothing globally.")
    .replace(/^# .*\n/m, (title) =>
      /`theseus \w/.test(skill)
        ? `${title}\nIf \`THESEUS_HOME\` is set, use it in place of \`~/.theseus\` below.\n`
        : title,
    )
    .replace(/(?<=[`(])theseus (?=setup\b)/g, () => `npx -y --package ${pin} theseus `)
    .replace(/(?<=[`(])theseus (?=\w)/g, "~/.theseus/bin/theseus ")

/** `pin` is what npx is given: the published version, or a packed tarball to try a release with. */
export const packagePlugins = (out: string, pin: string = publishedPin): ReadonlyArray<string> => {
  rmSync(out, { recursive: true, force: true })
  return Object.entries(layouts).flatMap(([host, { marketplace, otherManifest }]) => {
    const plugin = join(out, host, "theseus")
    cpSync(join(root, "apps/plugin"), plugin, { recursive: true })
    cpSync(join(root, "LICENSE"), join(plugin, "LICENSE"))
    rmSync(join(plugin, otherManifest), { recursive: true })
    for (const name of readdirSync(join(plugin, "skills"))) {
      const path = join(plugin, "skills", name, "SKILL.md")
      writeFileSync(path, released(readFileSync(path, "utf8"), pin))
    }
    mkdirSync(join(out, host, marketplace, ".."), { recursive: true })
    writeFileSync(
      join(out, host, marketplace),
      readFileSync(join(root, marketplace), "utf8").replace("./apps/plugin", "./theseus"),
    )
    return faultsOf(plugin, pin).map((fault) => `${host}: ${fault}`)
  })
}

if (import.meta.main) {
  const faults = packagePlugins(join(root, "build/plugins"), process.argv[2])
  console.log(faults.join("\n") || "Wrote build/plugins/claude-code and build/plugins/codex.")
  process.exitCode = faults.length > 0 ? 1 : 0
}
