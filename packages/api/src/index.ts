export { ApiError } from "./api-error.js"
export { apiClient, httpBus } from "./client.js"
