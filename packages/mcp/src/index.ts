export { officialSdk } from "./official-sdk.js"
export { mcpHandler, serveStdio } from "./serve.js"
export { mcpTools } from "./tools.js"
