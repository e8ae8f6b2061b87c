import { Record } from "effect"
import type { Environment } from "../machine.js"

const secretName =
  /^(ANTHROPIC|OPENAI|THESEUS|CLAUDE|CODEX|OTEL)_|SECRET|TOKEN|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|COOKIE|WEBHOOK|(^|_)(KEYS?|AUTH|PAT|PASS|JWT|DSN)(_|$)/i
const secretValue = /^(sk[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|eyJ)|PRIVATE KEY|:\/\/[^/\s]*:[^/\s]*@/

/** Left by whatever started Theseus, such as a git hook, a package script or a test runner. They would mislead a child. */
const startersOwn =
  /^(GIT_(?!SSL_)|npm_(?!config_(registry|cache|cafile)$)|(INIT_CWD|NODE_TEST_CONTEXT|PYTEST_CURRENT_TEST|MAKEFLAGS|MAKELEVEL|BASH_ENV|OLDPWD|PWD)$)/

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
  ...Record.filter(env, (value, name) => !secretName.test(name) && !secretValue.test(value) && !startersOwn.test(name)),
  ...unattended,
})
