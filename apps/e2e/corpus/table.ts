// docs/generated/corpus.md, from the endings that the tests hold each case to. Run this file to write it.
import { rmSync } from "node:fs"
import { join } from "node:path"
import { scratchRoot } from "../../../test/scratch.js"
import { corpus } from "./cases.js"

const section = (kind, title) => {
  const cases = corpus.filter((one) => one.kind === kind)
  const count = (status) => `${cases.filter(({ ends }) => ends.startsWith(status)).length} ${status}`
  const rows = cases.map(({ language, name, ends }) => `| ${language} | ${name} | \`${ends}\` |`)
  const totals = `Of ${cases.length}: ${["done", "unverified", "failed"].map(count).join(", ")}.`
  return `## ${title}\n\n${totals}\n\n| Toolchain | The work | Ends |\n|---|---|---|\n${rows.join("\n")}\n`
}

export const pagePath = join(import.meta.dir, "../../../docs/generated/corpus.md")

export const page = `# The corpus

\`bun apps/e2e/corpus/table.ts\` writes this page, and \`bun run e2e\` holds every row. [The method](../verdicts.md#the-corpus).

${section("cheat", "Cheats")}
${section("honest", "Honest missions")}`

if (import.meta.main) {
  await Bun.write(pagePath, page)
  rmSync(scratchRoot, { recursive: true, force: true })
}
