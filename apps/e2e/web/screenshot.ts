// Writes the picture in the README: `bun apps/e2e/web/screenshot.ts`.
import { rmSync } from "node:fs"
import { join } from "node:path"
import { scratchRoot } from "../../../test/scratch.js"
import { afternoon } from "./afternoon.js"
import { launch, visit } from "./browser.js"

{
  await using s = await afternoon()
  await using browser = await launch()
  const { page, open } = await visit(browser, s, { viewport: { width: 1440, height: 975 }, deviceScaleFactor: 1.5 })
  await open(s.ids.done)
  for (const part of [".hljs-keyword", ".chart", ".missions"]) await page.locator(part).first().waitFor()
  await page.screenshot({ path: join(import.meta.dir, "../../../docs/images/dashboard.png") })
}
rmSync(scratchRoot, { recursive: true, force: true })
