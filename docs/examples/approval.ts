import { createTheseus, defineDispatch, defineMission, defineTool, withApproval } from "theseus-missions"
import { scriptedModel } from "theseus-missions/testing"
import { z } from "zod"

const live = new Set<string>()
const deploy = defineTool({
  name: "deploy",
  description: "Deploy a version",
  input: z.object({ version: z.string() }),
  meta: { capabilities: ["site.deploy"] },
  execute: async ({ version }) => void live.add(version),
})

const mission = defineMission({
  goal: "Deploy version 2",
  criteria: [{ name: "version 2 is live", check: () => live.has("2") }],
  dispatch: withApproval(defineDispatch({ tools: [deploy] }), ["site.deploy"]),
})

const theseus = createTheseus({
  model: scriptedModel((turn) =>
    turn === 0 ? { calls: [{ name: "deploy", input: { version: "2" } }] } : { text: "Deployed." },
  ),
})

const { id, status, reason } = await theseus.run(mission)
console.log(status, reason?.kind) // waiting approval

await theseus.send(id, { type: "approve" })
console.log((await theseus.run(mission, { id })).status) // done

const types: Array<string> = []
for await (const { type } of theseus.events(id)) types.push(type)
console.log(types.at(-1)) // mission.close
await theseus.close()
