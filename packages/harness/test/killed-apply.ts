// Runs `apply` in a process that kills itself just before its Nth change to a file under the repository.
// Drafts in the git directory are most of those, so with `inTree` only the changes to the user's own files count.
const fs = require("node:fs")

export const applyUntilKilled = (id, repo, changes, env, inTree = false) =>
  Bun.spawn([process.execPath, import.meta.path, id, repo, `${changes}`, `${inTree}`], {
    env,
    stdin: "ignore",
    stderr: "ignore",
  })

if (import.meta.main) {
  const [id, repo, changes, inTree] = process.argv.slice(2)
  let left = Number(changes)
  for (const name of ["renameSync", "unlinkSync", "mkdirSync", "rmdirSync", "writeFileSync", "chmodSync"]) {
    const real = fs[name]
    fs[name] = (path, ...rest) => {
      const target = `${name === "renameSync" ? rest[0] : path}`
      const counts = target.startsWith(repo) && !(inTree === "true" && target.startsWith(`${repo}/.git/`))
      if (counts && left-- === 0) process.kill(process.pid, "SIGKILL")
      return real(path, ...rest)
    }
  }
  const { Effect } = await import("effect")
  const { Missions, missionsLayer } = await import("theseus-missions/harness")
  await Missions.use((missions) => missions.apply(id)).pipe(Effect.provide(missionsLayer()), Effect.runPromise)
}
