import { Record } from "effect"
import { isCredential } from "./secrets.js"
import type { Environment } from "./system.js"

const ownSettings = /^(ANTHROPIC|OPENAI|THESEUS|CLAUDE|CODEX|OTEL)_/i

/** Left by whatever started Theseus, such as a git hook, a package script or a test runner. They would mislead a child. */
const startersOwn =
  /^(GIT_(?!SSL_|(AUTHOR|COMMITTER)_(NAME|EMAIL)$)|npm_(?!config_)|(INIT_CWD|NODE_TEST_CONTEXT|PYTEST_CURRENT_TEST|MAKEFLAGS|MAKELEVEL|BASH_ENV|OLDPWD|PWD)$)/

/** A package manager that starts Theseus adds its own project's settings to those that the user exports. */
const isStartersSetting = (name: string, env: Environment) =>
  env.npm_execpath !== undefined && /^npm_config_(?!(registry|cache|cafile)$)/.test(name)

const unattended = {
  GIT_EDITOR: "true",
  EDITOR: "true",
  VISUAL: "true",
  GIT_PAGER: "cat",
  PAGER: "cat",
  GIT_TERMINAL_PROMPT: "0",
}

/** What the agent's shell, setup and checks are given: the user's variables, less any that look like a credential. */
export const commandEnvironment = (env: Environment): Environment => ({
  ...Record.filter(
    env,
    (value, name) =>
      !isCredential(name, value) && !ownSettings.test(name) && !startersOwn.test(name) && !isStartersSetting(name, env),
  ),
  ...unattended,
})
