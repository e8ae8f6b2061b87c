// What looks like a secret, in a variable and in a file.

import { lstat, readFile } from "node:fs/promises"
import { join } from "node:path"
import { Effect, FileSystem } from "effect"
import { matcher } from "#toolchains"
import { fields, nameOf, onDisk, type RawPath, rawFields, userGit } from "./git.js"
import type { TaskGen } from "./system.js"

const secretName =
  /SECRET|TOKEN|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|COOKIE|WEBHOOK|AUTHORIZATION|(^|[_-])(KEYS?|AUTH|PAT|PASS|JWT|DSN)([_-]|$)/i
const secretValue = /^(sk[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|eyJ)|PRIVATE KEY/
const urlWithPassword = /:\/\/[^/\s:]*:([^/\s]*)@/

export const isCredential = (name: string, value: string): boolean =>
  secretName.test(name) || secretValue.test(value) || urlWithPassword.test(value)

/** Words, numbers, paths and other variables are left out: masked wherever they occur, they would garble ordinary text. */
const isTelling = (value: string): boolean =>
  value.length >= 8 && !/^([A-Za-z]+|[\d.]+|[/~].*|\$\{.*|\$[A-Z_]+)$/s.test(value)

/** No ordinary text has such a shape. */
export const isKeyShaped = (value: string): boolean => secretValue.test(value)

/** The very texts that must not get out, of variables with these names and values. */
export const credentialsIn = (entries: Iterable<readonly [string, string]>): ReadonlyArray<string> =>
  [...entries]
    .filter(([name, value]) => isCredential(name, value))
    // An address is no secret, unless it is a webhook's. Its login is.
    .map(([name, value]) =>
      value.includes("://") && !/WEBHOOK|DSN/i.test(name) ? (urlWithPassword.exec(value)?.[1] ?? "") : value,
    )
    .map((value) => value.replace(/^(Bearer|Basic|token) +/i, ""))
    .filter(isTelling)

/** The same for a file: settings in any format that has `name = value` or `name: value`, and the lines of a key. */
export const credentialsInFile = (text: string): ReadonlyArray<string> => [
  ...credentialsIn(
    [...text.matchAll(/([\w-]{1,100})["']?[ \t]*[:=](?!\/\/)[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s{[]\S*))/g)].map(
      ([, name = "", ...values]) => [name, values.join("")],
    ),
  ),
  ...(text.match(/^[\w+/=-]{40,}(?=\r?$)/gm) ?? []),
]

const secretFiles = matcher(
  [
    "{.env,.env[.~_-]*,*.env,.envrc,.dev.vars,.netrc,.pgpass,.pypirc,.git-credentials,.htpasswd,kubeconfig}",
    "id_{rsa,dsa,ecdsa,ed25519}",
    "*.{pem,key,p12,pfx,jks,keystore,kdbx,ppk,tfvars,tfstate}",
    "{,.}{secret,secrets,credentials}{,.json,.yaml,.yml,.toml,.ini,.txt}",
    "{client_secret,service-account,service_account}*.json",
  ].map((glob) => `**/${glob}`),
)

export const isNamedAsSecret = (path: string): boolean =>
  secretFiles(path) && !/[._-](example|sample|template|dist|defaults?)(\.\w+)?$/i.test(path)

/** Only shapes that nothing else has, since a file that is withheld by mistake is missing from the base. */
const secretContent =
  /PRIVATE KEY-----(\s|\\n)+[\w+/]{40}|\b(sk-(ant|proj)-[\w-]{40}|gh[pousr]_\w{36}|github_pat_\w{60}|glpat-[\w-]{20}|xox[bp]-\d{10})|(_authToken|aws_secret_access_key) *= *[\w/+-]{20}/

export const holdsSecret = async (file: Buffer | string): Promise<boolean> => {
  const info = await lstat(file)
  return info.isFile() && info.size <= 2 ** 20 && secretContent.test(await readFile(file, "latin1"))
}

/** The files that git neither tracks nor ignores, and that look like secrets. They are treated as ignored. */
export const untrackedSecrets = Effect.fnUntraced(function* (root: string): TaskGen<ReadonlyArray<RawPath>> {
  const untracked = yield* rawFields(userGit(root)(["ls-files", "-z", "--others", "--exclude-standard"]))
  const isSecret = (raw: RawPath) =>
    Effect.promise(
      async () => isNamedAsSecret(nameOf(raw)) || (await holdsSecret(onDisk(root, raw)).catch(() => false)),
    )
  return yield* Effect.filter(untracked, isSecret, { concurrency: 16 })
})

/** The same in each submodule, whose ignored files are copied too. */
export const submoduleSecrets = Effect.fnUntraced(function* (root: string): TaskGen<ReadonlyArray<string>> {
  const entries = yield* fields(userGit(root)(["ls-files", "-z", "--stage", "--others", "--exclude-standard"]))
  const found: Array<string> = []
  for (const inner of entries.flatMap(
    (entry) => /^160000 [^\t]*\t(.*)|^(.*)\/$/s.exec(entry)?.slice(1).join("") ?? [],
  )) {
    const folder = join(root, inner)
    if (!(yield* (yield* FileSystem.FileSystem).exists(join(folder, ".git")))) continue
    const ignored = yield* fields(
      userGit(folder)(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]),
    )
    const own = [
      ...(yield* untrackedSecrets(folder)).map(nameOf),
      ...ignored.filter(isNamedAsSecret),
      ...(yield* submoduleSecrets(folder)),
    ]
    found.push(...own.map((path) => `${inner}/${path}`))
  }
  return found
})
