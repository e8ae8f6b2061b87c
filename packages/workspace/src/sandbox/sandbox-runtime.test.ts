import { expect, test } from "bun:test"
import { seatbeltCommand } from "./sandbox-runtime.js"

const netstat = `Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.6379               *.*                    LISTEN
tcp46      0      0  *.7433                 *.*                    LISTEN
tcp4       0      0  127.0.0.1.50001        127.0.0.1.5432         ESTABLISHED
`

test("a Mac's profile closes the user's listening ports, but for those that were opened to the command", async () => {
  const policy = { denied: ["/Users"], readable: [], writable: ["/Users/me/work"], unwritable: [], command: "true" }
  const line = await seatbeltCommand({ ...policy, network: false, ports: [5432] }, netstat)

  expect(
    [...line.matchAll(/\((allow|deny) network-outbound \(remote ip "localhost:(.*?)"/g)].map(
      ([, how, port]) => `${how} ${port}`,
    ),
  ).toEqual(["allow *", "deny 6379", "deny 7433"])
  expect(line).toMatch(/\(deny file-read\*\s+\(subpath "\/Users"\)/)
})
