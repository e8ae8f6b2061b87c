// What Theseus's other packages use, and users are not promised.
export * from "./index.js"
export * from "./official-sdk.js"
export * from "./sdk.js"
export * from "./serve.js"
export * from "./tools.js"
