import { join } from "node:path"
import { scratch } from "../../test/scratch.js"
import { run } from "../e2e/package/machine.js"
import { stage } from "../release/bundle.js"

/** The command as an install has it: the launcher, and a bundle of today's source. */
export const installed = await stage(join(scratch(), "theseus"))

/** Gives what it printed, and throws if it fails. */
export const theseus = async (args, env) => (await run([installed, ...args], env.HOME, env)).stdout

export const emptyNode = (env) => run(["node", "-e", "0"], env.HOME, env)
