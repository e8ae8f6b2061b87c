import { execFileSync } from "node:child_process"
import { chownSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { SQL } from "bun"
import { freePort } from "../port.js"

const [debian] = [...new Bun.Glob("/usr/lib/postgresql/*/bin/initdb").scanSync()].sort().reverse()
export const initdb = Bun.which("initdb") ?? debian

/** A PostgreSQL of the caller's own, in a scratch folder, on a free loopback port. Use it with `using`. */
export const startPostgres = () => {
  if (!initdb) throw new Error("These tests need PostgreSQL's programs: `apt install postgresql`, or initdb on PATH.")
  // It refuses to run as root, and `nobody` cannot enter the tests' scratch folder.
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined
  const folder = mkdtempSync(join(tmpdir(), "theseus-postgres-"))
  if (user) chownSync(folder, user.uid, user.gid)
  const [data, port, password] = [join(folder, "data"), freePort(), `made-up-${crypto.randomUUID()}`]
  const asUser = user ? ["setpriv", `--reuid=${user.uid}`, `--regid=${user.gid}`, "--clear-groups"] : []

  const run = (program, args, input?) => {
    const [first, ...rest] = [...asUser, join(dirname(realpathSync(initdb)), program), ...args]
    const env = { PATH: process.env.PATH, LC_ALL: "C", PGDATA: data }
    return execFileSync(first, rest, { cwd: folder, env, input, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 30 })
  }
  const settings = `-p ${port} -h 127.0.0.1 -k '' -c shared_buffers=32MB`
  const start = () => void run("pg_ctl", ["start", "--wait", "--log", join(folder, "log"), "--options", settings])
  /** `immediate` is a crash: the next start must recover. */
  const stop = (mode = "fast") => void run("pg_ctl", ["stop", "--wait", "--mode", mode])

  writeFileSync(join(folder, "password"), password)
  run("initdb", ["--no-sync", "--username=theseus", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8"])
  start()

  const urlOf = (database) => `postgres://theseus:${password}@127.0.0.1:${port}/${database}`
  /** Rows, read past Theseus. */
  const query = async (url, text, parameters = []) => {
    await using sql = new SQL({ url, max: 1 })
    return [...(await sql.unsafe(text, parameters))]
  }
  let databases = 0
  return {
    password,
    start,
    stop,
    query,
    /** One of PostgreSQL's programs, such as `pg_dump` or `psql`. Returns what it prints. */
    run,
    /** The URL of an empty database. */
    newDatabase: async () => {
      const name = `test_${++databases}`
      await query(urlOf("postgres"), `CREATE DATABASE ${name}`)
      return urlOf(name)
    },
    [Symbol.dispose]: () => {
      try {
        stop("immediate")
      } finally {
        rmSync(folder, { recursive: true, force: true })
      }
    },
  }
}
