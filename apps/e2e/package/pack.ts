// The package as `npm pack` makes it from a fresh clone. `bun run e2e` packs it once, for every test.
import { rmSync } from "node:fs"
import { join, resolve } from "node:path"
import manifest from "../../../package.json" with { type: "json" }
import { scratch, scratchRoot } from "../../../test/scratch.js"
import { freshClone, remove, run, userWithout } from "./machine.js"

const name = `${manifest.name}-${manifest.version}.tgz`

const packInto = async (folder) => {
  const [source, env] = [freshClone(), userWithout()]
  await run(["cp", "-a", join(import.meta.dir, "../../../node_modules"), source], source, env)
  await run(["npm", "pack", "--pack-destination", folder], source, env)
  await remove(source)
  return join(folder, name)
}

export const packed = async () => (process.env.TEST_PACKED ? join(process.env.TEST_PACKED, name) : packInto(scratch()))

if (import.meta.main) {
  await packInto(resolve(process.argv[2]))
  rmSync(scratchRoot, { recursive: true, force: true })
}
