// What Theseus's other packages use, and users are not promised.

export * from "./api-error.js"
export * from "./client.js"
export * from "./contract.js"
export * from "./index.js"
export * from "./serve-bus.js"
