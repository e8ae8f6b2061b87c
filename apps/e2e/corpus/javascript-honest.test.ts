import { holdToEndings } from "./hold.js"

holdToEndings("JavaScript", "honest")
