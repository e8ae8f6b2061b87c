import { Effect, FileSystem } from "effect"
import { quoted } from "#toolchains"
import { Machine, type TaskGen } from "../system.js"

/** What would let bubblewrap make its namespaces, going by its `complaint` and by what the machine says of itself. */
export const namespaceRemedy = Effect.fnUntraced(function* (complaint: string): TaskGen<string> {
  const fs = yield* FileSystem.FileSystem
  const { env } = yield* Machine
  const setting = (name: string) =>
    Effect.orElseSucceed(fs.readFileString(`/proc/sys/${name.replace(".", "/")}`), () => "")
  const marks = yield* Effect.filter(["/.dockerenv", "/run/.containerenv"], (path) => Effect.isSuccess(fs.access(path)))

  // AppArmor lets the namespace be made, and then refuses all that would be done in it.
  const isRestricted = (yield* setting("kernel.apparmor_restrict_unprivileged_userns")).startsWith("1")
  if (/RTM_NEWADDR|setting up uid map/.test(complaint) || (isRestricted && marks.length === 0)) {
    const program = yield* fs.realPath(Bun.which("bwrap", { PATH: env.PATH ?? "" }) ?? "/usr/bin/bwrap")
    const profile = `abi <abi/4.0>, profile bwrap "${program}" flags=(unconfined) { userns, }`
    return `AppArmor restricts them, as on Ubuntu since 24.04. Allow them to bubblewrap alone:
  echo ${quoted([profile])} | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`
  }
  for (const [name, value] of [
    ["kernel.unprivileged_userns_clone", 1],
    ["user.max_user_namespaces", 15000],
  ] as const)
    if ((yield* setting(name)).trim() === "0")
      return `The kernel has them turned off. Run \`sudo sysctl ${name}=${value}\`.`
  return `${marks.length > 0 ? "This is a container, so start it" : "In a container, such as Docker's, start it"} with:
  --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`
})
