import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"

/** Holds every scratch folder of this run. `preload.ts` removes it. */
export const scratchRoot = realpathSync(mkdtempSync(join(tmpdir(), "theseus-test-")))

export const writeFiles = (directory, files) => {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true })
    writeFileSync(join(directory, name), content)
  }
  return directory
}

export const scratch = (files = {}) => writeFiles(mkdtempSync(join(scratchRoot, "t")), files)
