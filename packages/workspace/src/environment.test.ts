import { expect, test } from "bun:test"
import { commandEnvironment } from "./environment.js"

const exported = { npm_config_registry: "http://127.0.0.1:1", npm_config_strict_ssl: "false" }

test("the package manager's settings that a user exports reach commands", () =>
  expect(commandEnvironment(exported)).toMatchObject(exported))

test("those of a package script that started Theseus do not", () => {
  const names = Object.keys(commandEnvironment({ ...exported, npm_execpath: "/npm", npm_package_name: "other" }))
  expect(names.filter((name) => name.startsWith("npm_"))).toEqual(["npm_config_registry"])
})
