import { Effect } from "effect"
import type { McpServer } from "#mcp"
import { isOver } from "#schemas"
import { version } from "../about.js"
import { Access } from "./access.js"
import { tools } from "./tools.js"

const uriTemplate = "theseus://missions/{id}/report"

export const mcpServer: McpServer<Access> = {
  name: "theseus",
  version,
  instructions:
    "Theseus runs a coding task in a private clone, and proves it done by running checks itself. Call dispatch with a goal, an absolute repo and a check that fails today, then wait until it ends. Only status done is proven. Each result's `next` says what to do.",
  tools,
  resources: {
    name: "report",
    description: "A mission's verdict and evidence, written up for a pull request. The latest are listed.",
    uriTemplate,
    mimeType: "text/markdown",
    list: Effect.map(
      Access.use((access) => access.list({ limit: 50 })),
      ({ missions }) =>
        missions.filter(isOver).map(({ id, status, goal }) => ({
          uri: uriTemplate.replace("{id}", id),
          name: `${status}: ${[...goal.slice(0, 200)].slice(0, 80).join("")}`,
        })),
    ),
    read: (uri) => {
      const id = /^theseus:\/\/missions\/([^/]+)\/report$/.exec(uri)?.[1]
      return id
        ? Access.use((access) => access.report(id))
        : Effect.fail({ message: `A resource's URI is ${uriTemplate}.` })
    },
  },
}
