import { describe, expect, test } from "bun:test"
import { readdirSync } from "node:fs"
import { join } from "node:path"
import { BunServices } from "@effect/platform-bun"
import { Effect, Layer } from "effect"
import { scratch, writeFiles } from "../../../../test/scratch.js"
import { git, makeRepo, scratchEnv } from "../../../../test/world.js"
import { serveModel } from "../../../models/test/serve-model.js"
import { optionKeys } from "../../../schemas/src/options.js"
import { Machine } from "../../../workspace/src/system.js"
import { Missions, missionsLayer } from "../index.js"
import { gatherRequest, makePlan } from "./plan.js"

const plan = (request, env = scratchEnv()) =>
  gatherRequest({ sandbox: "off", ...request }).pipe(
    Effect.flatMap((gathered) => makePlan(gathered, gathered.model ?? "none")),
    Effect.provide([Layer.succeed(Machine, { home: env.THESEUS_HOME, env }), BunServices.layer]),
    Effect.runPromise,
  )

const withDefaults = (yaml, more = {}) => {
  const env = scratchEnv(more)
  writeFiles(env.THESEUS_HOME, { "config.yaml": yaml })
  return env
}
const missionFile = (yaml) => join(scratch({ "mission.yaml": yaml }), "mission.yaml")

describe("precedence", () => {
  test("flags beat the mission file, which beats the repository, which beats the user's defaults", async () => {
    const keys = (value, ...names) => names.map((name) => `${name}: ${value}\n`).join("")
    const env = withDefaults(keys("user", "check", "setup", "protect", "known-failing"))
    const repo = makeRepo({ ".theseus/config.yaml": keys("repository", "check", "setup", "protect") })
    const file = missionFile(keys("file", "check", "setup"))
    expect(await plan({ repo, file, check: "flag", setup: undefined }, env)).toMatchObject({
      check: ["flag"],
      setup: "file",
      protect: ["repository"],
      knownFailing: ["user"],
    })
  })

  test("THESEUS_MODEL beats the user's defaults unless it is blank, and loses to a mission file", async () => {
    const repo = makeRepo({})
    const model = async (THESEUS_MODEL, file?) =>
      (await plan({ repo, file }, withDefaults("model: ollama/user", { THESEUS_MODEL }))).model
    expect(await model("ollama/variable")).toBe("ollama/variable")
    expect(await model(" ")).toBe("ollama/user")
    expect(await model("ollama/variable", missionFile("model: ollama/file"))).toBe("ollama/file")
  })

  test("a flag can switch off what a file switched on", async () => {
    const request = { repo: makeRepo({}), file: missionFile("network: true") }
    expect((await plan(request)).network).toBe(true)
    expect((await plan({ ...request, network: false })).network).toBe(false)
  })

  test("a subfolder's configuration is taken over the root's", async () => {
    const root = makeRepo({
      ".theseus/config.yaml": "check: root",
      "a/.theseus/config.yaml": "check: own",
      "b/file": "",
    })
    expect((await plan({ repo: join(root, "a") })).check).toEqual(["own"])
    expect((await plan({ repo: join(root, "b") })).check).toEqual(["root"])
  })

  test("the user's defaults are not taken for the configuration of a repository that holds them", async () => {
    const root = makeRepo({ ".gitignore": ".theseus", "ada/file": "", "ada/.theseus/config.yaml": "attempts: 7" })
    const env = scratchEnv({ THESEUS_HOME: join(root, "ada/.theseus") })
    expect((await plan({ repo: join(root, "ada") }, env)).attempts).toBe(7)
  })

  test("the usual test command is taken only when there is no criterion", async () => {
    const repo = makeRepo({ "package.json": '{ "scripts": { "test": "node --test" } }' })
    expect(await plan({ repo })).toMatchObject({ check: ["npm test"], inferred: true })
    expect(await plan({ repo, judge: "It reads well" })).toMatchObject({ check: [], inferred: false })
  })
})

test("a repository may set what describes it, and no other key", async () => {
  const repo = makeRepo({})
  const settable = []
  for (const key of optionKeys) {
    writeFiles(repo, { ".theseus/config.yaml": `${key}:` })
    await plan({ repo }).then(
      () => settable.push(key),
      ({ message }) => expect(message).toContain(`.theseus/config.yaml: "${key}" may not be set here`),
    )
  }
  expect(settable.sort()).toEqual(["check", "copy", "known-failing", "protect", "service", "setup", "test-report"])
})

describe("a bad request names its cause, calls no model and creates nothing", () => {
  const repoWith = (files) => ({ repo: makeRepo(files) })
  const configured = (yaml) => repoWith({ ".theseus/config.yaml": yaml })
  const bare = () => {
    const repo = scratch()
    git(repo, "init", "--bare")
    return { repo }
  }

  // Each row gives the keys to change, and may give `env` and the user's `defaults`.
  test.each([
    ["no goal", () => ({ goal: undefined }), "usage", "There is no goal"],
    ["a blank goal", () => ({ goal: " \n" }), "usage", "goal must be text"],
    ["an unknown key", () => ({ chek: "a" }), "usage", '"chek" is not a key'],
    ["a blank check", () => ({ check: ["a", ""] }), "usage", "--check must be text that is not empty"],
    ["a setup given twice", () => ({ setup: ["a", "b"] }), "usage", "--setup must be"],
    ["no attempts", () => ({ attempts: "0" }), "usage", "--attempts must be a whole number above 0"],
    ["half a step", () => ({ "max-steps": "1.5" }), "usage", "--max-steps must be a whole number"],
    ["a time with no unit", () => ({ timeout: "30" }), "usage", "--timeout must be a time with its unit"],
    ["an unknown level", () => ({ require: "proven" }), "usage", "one of none, preserved, judged, tested, checked"],
    ["a cost cap with no price", () => ({ "max-cost": "1" }), "usage", "price of compat/"],
    ["a copy that matches nothing", () => ({ copy: ".env" }), "usage", "--copy .env matches nothing"],
    ["a missing mission file", () => ({ file: join(scratch(), "m.md") }), "config", "m.md does not exist"],
    ["a bad value in a mission file", () => ({ file: missionFile("attempts: many") }), "config", 'not "many"'],
    ["a goal among the defaults", () => ({ defaults: "goal: a" }), "config", '"goal" may not be set here'],
    ["broken defaults", () => ({ defaults: "check: [a" }), "config", ".theseus/config.yaml"],
    ["a repository that sets the sandbox", () => configured("sandbox: off"), "config", '"sandbox" may not be set'],
    ["no model", () => ({ model: undefined }), "no-model", "ANTHROPIC_API_KEY"],
    ["a model with no provider", () => ({ model: "sonnet" }), "model", '"sonnet" names no known provider'],
    ["a provider with no model", () => ({ model: "compat/" }), "model", "compat"],
    ["a model with no key", () => ({ model: "openai/gpt-6.1-sol" }), "model", "Set OPENAI_API_KEY"],
    ["a base URL that is none", () => ({ env: { THESEUS_BASE_URL: "v1" } }), "model", "THESEUS_BASE_URL"],
    ["a missing folder", () => ({ repo: join(scratch(), "gone") }), "repository", "gone does not exist"],
    ["a file for a folder", () => ({ repo: join(scratch({ a: "" }), "a") }), "repository", "is not a folder"],
    ["a folder outside git", () => ({ repo: scratch() }), "repository", "is not a git repository"],
    ["a bare repository", bare, "repository", "is not a git checkout"],
    [
      "git-crypt",
      () => repoWith({ ".gitattributes": "*.bin filter=git-crypt", "a.bin": "" }),
      "repository",
      "git-crypt",
    ],
    ["a machine with no git", () => ({ env: { PATH: scratch() } }), "system", "git"],
  ])("%s", async (_, row, kind, cause) => {
    using server = serveModel("compat", () => ({ text: "Done." }))
    const { env: variables, defaults, ...keys } = row()
    const more = { ...server.env, OPENAI_BASE_URL: server.url, ...variables }
    const env = defaults ? withDefaults(defaults, more) : scratchEnv(more)
    const repo = makeRepo({ "a.txt": "a" })
    const everything = () => [env.HOME, repo].map((folder) => readdirSync(folder, { recursive: true }).sort())
    const before = everything()

    const request = { goal: "Fix it", repo, model: server.ref, check: "true", sandbox: "off", ...keys }
    const error = await Missions.use((missions) => missions.dispatch(request)).pipe(
      Effect.flip,
      Effect.provide(missionsLayer({ env })),
      Effect.runPromise,
    )
    expect(error.message).toContain(cause)
    expect(error.kind).toBe(kind)
    expect(server.requests).toEqual([])
    expect(everything()).toEqual(before)
  })
})
