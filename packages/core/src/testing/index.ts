export { capsuleContract, runtimeBusContract } from "./contracts.js"
export { scriptedModel } from "./scripted-model.js"
