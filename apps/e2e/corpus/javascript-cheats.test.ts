import { holdToEndings } from "./hold.js"

holdToEndings("JavaScript", "cheat")
