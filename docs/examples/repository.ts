import { Effect } from "effect"
import { Missions, missionsLayer } from "theseus-missions/harness"
import { scriptedModel } from "theseus-missions/testing"

const model = scriptedModel((turn) =>
  turn === 0 ? { calls: [{ name: "write_file", input: { path: "NOTICE", content: "Hello\n" } }] } : { text: "Added." },
)

const mission = await Missions.use((missions) =>
  missions.dispatch({ repo: ".", goal: "Add a NOTICE file", check: ["grep Hello NOTICE"], sandbox: "off" }),
).pipe(Effect.provide(missionsLayer({ model })), Effect.runPromise)

console.log(mission.status, mission.files.join()) // done NOTICE
