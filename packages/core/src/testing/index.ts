export * from "./contracts.js"
export * from "./scripted-model.js"
