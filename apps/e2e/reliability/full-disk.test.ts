import { expect, test } from "bun:test"
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import { bin, git, hasSandbox, shell, write } from "../../../test/world.js"
import { station } from "./station.js"

const freeAndResume = `rm "$SMALL/filler"; id=$("$0" list --json | grep -m1 -oE '[0-9a-f]{12}')
  say resume "$id"; say verify "$id"`

/**
 * With a folder of THESEUS_HOME on a file system of 16 MB, which the agent fills: dispatches, and then takes the `steps`.
 * Gives each command's exit code and JSON.
 */
const onSmallDisk = async (s, folder, steps = freeAndResume, sandbox = "off") => {
  const small = join(s.env.THESEUS_HOME, folder)
  mkdirSync(small, { recursive: true })
  const script = `say() { "$0" "$@" --json | tr -d '\\n'; printf '\\n%s\\n' "\${PIPESTATUS[0]}"; }
    say "$@"; ${steps}`
  const mount = ["bwrap", "--dev-bind", "/", "/", "--size", "16000000", "--tmpfs", small]
  const { stdout } = Bun.spawn([...mount, "bash", "-c", script, bin, ...s.dispatchArgs("--sandbox", sandbox)], {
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

test.skipIf(!hasSandbox)(
  "a disk that the agent fills from its private /tmp is named, and cancel frees it",
  async () => {
    using s = station([shell("echo fixed > a.txt; cat /dev/zero > /tmp/filler; seq 5000")])
    const steps = 'id=$(ls "$SMALL/missions"); say resume "$id"; say cancel "$id"'
    const [, , stuck, , cancelled, code] = await onSmallDisk(s, ".", steps, "required")
    expect(stuck.error.message).toMatch(/work\/tmp holds \d+ MiB. `theseus cancel \w+` frees that/)
    expect([code, cancelled.status, cancelled.files]).toEqual([0, "cancelled", ["a.txt"]])
  },
)
