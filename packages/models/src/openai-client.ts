import type OpenAI from "openai"
import type { ClientOptions } from "./connection.js"

/** Each null keeps the SDK from reading a variable of its own. */
export const openaiClient = async (options: ClientOptions): Promise<OpenAI> => {
  const { OpenAI } = await import("openai")
  return new OpenAI({ ...options, adminAPIKey: null, organization: null, project: null, webhookSecret: null })
}
