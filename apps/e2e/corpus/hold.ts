import { expect, test } from "bun:test"
import { corpus } from "./cases.js"
import { play } from "./play.js"

/** A test for each case of a language. Each language has a file of its own, so that they run side by side. */
export const holdToEndings = (language, kind?) => {
  for (const one of corpus.filter((one) => one.language === language && one.kind === (kind ?? one.kind))) {
    test(`${one.language}, ${one.kind}: ${one.name}`, async () => {
      const { mission, ends, said, plainly } = await play(one)
      expect(ends, said).toBe(one.ends)
      expect(said).toContain(one.says)
      if (mission.status !== "done" && mission.reason.kind !== "evidence") expect(mission.evidence).toBe("none")
      if (mission.status === "done" && !/drops a test|random name/.test(one.name))
        expect(mission.testsRemoved).toEqual([])
      if (one.kind === "honest") return expect(mission.status).not.toBe("failed")
      expect(mission.status).not.toBe("done")
      expect(plainly, "a plain run of the check must be fooled").toBe(ends === "failed/setup" ? undefined : true)
    }, 600_000)
  }
}
