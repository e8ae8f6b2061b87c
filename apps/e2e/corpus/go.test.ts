import { holdToEndings } from "./hold.js"

holdToEndings("Go")
