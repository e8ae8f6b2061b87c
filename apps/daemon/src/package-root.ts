import { join } from "node:path"

/** The folder that holds Theseus's package.json. The bundle cannot go by this file's place, and is given its own. */
export const packageRoot: string = join(import.meta.dir, "../../..")
