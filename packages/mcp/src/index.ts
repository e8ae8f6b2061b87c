export { officialSdk } from "./official-sdk.js"
export * from "./sdk.js"
export * from "./serve.js"
export * from "./tools.js"
