import { readFileSync } from "node:fs"
import manifest from "../../../../package.json" with { type: "json" }

// The session hook uses this, and so it loads no library.

interface Compatibility {
  readonly compatible: boolean
  readonly version: string
  /** The range of versions that the plugin works with. */
  readonly required: string
  readonly message: string
}

/** Compares this Theseus with what a plugin's compatibility.yaml asks for. Throws if that cannot be read. */
export const compare = (path: string): Compatibility => {
  const { version } = manifest
  const required = (Bun.YAML.parse(readFileSync(path, "utf8")) as { readonly runtime?: unknown } | null)?.runtime
  if (typeof required !== "string" || !/^[<>=~^]*\d/.test(required))
    throw new Error('"runtime" must be a range of versions')
  const compatible = Bun.semver.satisfies(version, required)
  const message = compatible
    ? `Theseus ${version} is within ${required}.`
    : `The Theseus plugin needs Theseus ${required}, and ${version} is installed. Use the plugin's upgrade skill.`
  return { compatible, version, required, message }
}
