import { describe, expect, test } from "bun:test"
import { spawnSync } from "node:child_process"
import { call, makeRepo, scratchEnv, shell } from "../../../../test/world.js"
import { play, sandboxes } from "../../test/agent.js"
import { outputLimit } from "./built-in.js"

const isRunning = (argument) => spawnSync("bash", ["-c", "cat /proc/[0-9]*/cmdline"]).stdout.includes(argument)

describe.each(sandboxes)("sandbox %s", (sandbox) => {
  const run = (calls, env?) => play({ repo: makeRepo({ "sub/a": "a\n" }), sandbox }, calls, env)

  test("gives both streams in order, the exit code, and a fresh shell each time", async () => {
    const { told } = await run([
      shell("echo out; echo err >&2; echo again > /dev/stdout; exit 3"),
      shell("false | true"),
      shell("cd sub; export LEFT=over"),
      shell("ls; echo $LEFT"),
      shell(String.raw`printf '\033[31mred\033[0m \xff'`),
      shell("seq 200000; exit 7"),
      shell("echo \0"),
      shell(`: ${"x".repeat(200_000)}`),
    ])
    expect(told).toEqual([
      "out\nerr\nagain\n[Exit code 3]",
      "(no output)\n[Exit code 1]",
      "(no output)\n[Exit code 0]",
      "sub\n[Exit code 0]",
      "red \uFFFD\n[Exit code 0]",
      expect.stringMatching(/^1\n2\n.*bytes left out.*\n200000\n\[Exit code 7\]$/s),
      expect.stringMatching(/^ERROR .*NUL/),
      expect.stringMatching(/^ERROR .*Write it to a file/),
    ])
    expect(Buffer.byteLength(told[5])).toBeLessThanOrEqual(outputLimit)
  })

  test.if(process.platform === "linux")(
    "does not wait for what a command leaves behind, and none of it lives on",
    async () => {
      const seconds = `900.${process.pid}`
      const { told } = await run([
        shell(`sleep ${seconds} & echo hi`),
        shell(`(trap '' TERM HUP; touch up; sleep ${seconds}) & until [ -e up ]; do sleep 0.01; done`),
        shell(`set -m; nohup sleep ${seconds} > /dev/null 2>&1 &`),
        call("shell", { command: `trap '' TERM; sleep ${seconds}`, timeout_seconds: 0.3 }),
      ])
      expect(told).toEqual([
        "hi\n[Exit code 0]",
        "(no output)\n[Exit code 0]",
        "(no output)\n[Exit code 0]",
        "ERROR (no output)\n[Stopped after 300ms.]",
      ])
      while (isRunning(`sleep\0${seconds}`)) await Bun.sleep(20)
    },
  )

  test("nothing waits for input, an editor or a pager", async () => {
    const names = ["EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "PAGER", "GIT_PAGER"]
    const { told } = await run(
      [
        shell("cat; read answer"),
        shell("git config core.editor 'sleep 900 #'; git commit --allow-empty"),
        shell("git commit -q --allow-empty -m Next; git rebase -q -i HEAD~"),
        shell("echo paged | $PAGER"),
        shell("read answer < /dev/tty"),
      ],
      scratchEnv(Object.fromEntries(names.map((name) => [name, "sleep 900 #"]))),
    )
    expect(told).toEqual([
      "(no output)\n[Exit code 1]",
      expect.stringMatching(/empty commit message.*\[Exit code 1\]$/s),
      "(no output)\n[Exit code 0]",
      "paged\n[Exit code 0]",
      expect.stringMatching(/\/dev\/tty.*\[Exit code 1\]$/s),
    ])
  })

  test("neither the agent's shell nor a check is given a key or a token", async () => {
    const names = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "THESEUS_API_KEY", "THESEUS_TOKEN", "GH_TOKEN"]
    const env = scratchEnv({ ...Object.fromEntries(names.map((name) => [name, "made-up"])), FLAVOUR: "plain" })
    const { told, mission } = await play(
      { repo: makeRepo({}), sandbox, check: "env | grep -e made-up -e FLAVOUR; false" },
      [shell("env")],
      env,
    )
    for (const output of [told[0], mission.criteria[0].detail]) {
      expect(output).toContain("FLAVOUR=plain")
      expect(output).not.toContain("=made-up")
    }
  })
})
