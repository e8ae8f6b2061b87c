import { expect, test } from "bun:test"
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import { bin, git, hasSandbox, shell, write } from "../../../test/world.js"
import { station } from "./station.js"

/**
 * With a folder of THESEUS_HOME on a file system of 16 MB, which the agent fills: dispatches, frees the space, resumes and verifies.
 * Gives each command's exit code and JSON.
 */
const onSmallDisk = async (s, folder) => {
  const small = join(s.env.THESEUS_HOME, folder)
  mkdirSync(small, { recursive: true })
  const script = `say() { "$0" "$@" --json | tr -d '\\n'; printf '\\n%s\\n' "\${PIPESTATUS[0]}"; }
    say "$@"; rm "$SMALL/filler"
    id=$("$0" list --json | grep -m1 -oE '[0-9a-f]{12}')
    say resume "$id"; say verify "$id"`
  const mount = ["bwrap", "--dev-bind", "/", "/", "--size", "16000000", "--tmpfs", small]
  const { stdout } = Bun.spawn([...mount, "bash", "-c", script, bin, ...s.dispatchArgs("--sandbox", "off")], {
    env: { ...s.env, SMALL: small },
    stderr: "ignore",
  })
  return (await stdout.text()).trim().split("\n").map(JSON.parse)
}

const fill = 'cat /dev/zero > "$SMALL/filler"'

test.skipIf(!hasSandbox)("a store that cannot grow stops the run, and resume repeats nothing", async () => {
  using s = station([shell(`echo once >> ledger; ${fill}; seq 5000`), write("a.txt", "fixed\n")])
  const [stopped, stoppedCode, done, doneCode, , verifyCode] = await onSmallDisk(s, ".")
  expect(stopped.error.message).toMatch(/disk is full.*theseus resume/)
  expect([stoppedCode, doneCode, verifyCode]).toEqual([4, 0, 0])
  expect(git(s.repo, "show", `${done.commit}:ledger`)).toBe("once")
})

test.skipIf(!hasSandbox)("work that does not fit in a commit parks the mission, and is not failed", async () => {
  using s = station([shell(`echo fixed > a.txt; head -c 2M /dev/urandom > big.bin; ${fill}`)])
  const [parked, parkedCode, done, doneCode, , verifyCode] = await onSmallDisk(s, "missions")
  expect(parked).toMatchObject({ status: "waiting", reason: { kind: "disk" } })
  expect([parkedCode, doneCode, verifyCode, done.files]).toEqual([4, 0, 0, ["a.txt", "big.bin"]])
})
