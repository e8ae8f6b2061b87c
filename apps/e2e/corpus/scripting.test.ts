import { holdToEndings } from "./hold.js"

holdToEndings("mocha")
holdToEndings("Ruby")
holdToEndings("PHP")
