import { chmodSync } from "node:fs"
import { join } from "node:path"
import { scratch } from "../../../test/scratch.js"

/** A PATH on which `program` is this shell script. */
export const pathWith = (program, script) => {
  const folder = scratch({ [program]: `#!/bin/sh\n${script}\n` })
  chmodSync(join(folder, program), 0o755)
  return `${folder}:${process.env.PATH}`
}

/** A PATH whose bubblewrap has no overlays, like those before 0.11. */
export const pathWithoutOverlays = () =>
  pathWith("bwrap", `case " $* " in *" --overlay-src "*) exit 1;; esac; exec ${Bun.which("bwrap")} "$@"`)
