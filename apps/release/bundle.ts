// The CLI as one file with its bytecode, which starts several times faster than the source does.
import { cpSync, mkdirSync, rmSync, symlinkSync } from "node:fs"
import { join, resolve } from "node:path"
import manifest from "../../package.json" with { type: "json" }

const root = join(import.meta.dir, "../..")

/** Writes the bundle where the launcher of the package at `target` looks for it. */
export const bundle = async (target: string): Promise<void> => {
  // As deep as package-root.ts is, so that it finds the root from either place.
  const outdir = join(target, "dist/apps/cli")
  await Bun.build({
    entrypoints: [join(root, "apps/cli/src/main.ts")],
    outdir,
    target: "bun",
    bytecode: true,
    // Most of what a start runs, it runs once, and compiling that costs more than it saves.
    banner: "Bun.unsafe.setJITPolicy(32); setTimeout(() => Bun.unsafe.setJITPolicy(1), 500).unref();",
    // Names stay, for the sake of stack traces.
    minify: { whitespace: true, syntax: true },
    // Every start pays for the bundle's size, and few need a model's SDK or MCP's.
    external: Object.keys(manifest.dependencies).filter((name) => !/^@?effect\b/.test(name)),
    // Bytecode needs CommonJS, where there is no import.meta.
    define: { "import.meta.dir": "module.path", "import.meta.env": "undefined" },
  })
  cpSync(join(root, "node_modules/effect/LICENSE"), join(outdir, "LICENSE.effect"))
}

/** Lays out at `target` what an install of today's source would hold, and gives its command. */
export const stage = async (target: string): Promise<string> => {
  rmSync(target, { recursive: true, force: true })
  mkdirSync(target, { recursive: true })
  const sources = manifest.files.filter((pattern) => pattern.endsWith("/**") && !pattern.startsWith("!"))
  for (const file of ["package.json", ...sources.flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(root)])]) {
    if (!/\.test\.tsx?$/.test(file)) cpSync(join(root, file), join(target, file))
  }
  symlinkSync(join(root, "node_modules"), join(target, "node_modules"))
  await bundle(target)
  return join(target, manifest.bin.theseus)
}

if (import.meta.main) await (process.argv[2] ? stage(resolve(process.argv[2])) : bundle(root))
