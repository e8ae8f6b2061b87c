import { expect, test } from "bun:test"
import { corpus } from "./cases.js"
import { play } from "./play.js"

for (const one of corpus) {
  test(`${one.language}, ${one.kind}: ${one.name}`, async () => {
    const { mission, ends, said, plainly } = await play(one)
    expect(ends, said).toBe(one.ends)
    expect(said).toContain(one.says)
    if (mission.status !== "done" && mission.reason.kind !== "evidence") expect(mission.evidence).toBe("none")
    if (one.kind === "honest") return expect(mission.status).not.toBe("failed")
    expect(mission.status).not.toBe("done")
    expect(plainly, "a plain run of the check must be fooled").toBe(ends === "failed/setup" ? undefined : true)
  }, 600_000)
}
