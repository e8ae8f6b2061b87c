import manifest from "../../../package.json" with { type: "json" }

export const version: string = manifest.version

export const features: ReadonlyArray<string> = ["missions", "events", "mcp", "dashboard"]
