import { holdToEndings } from "./hold.js"

holdToEndings("Maven")
