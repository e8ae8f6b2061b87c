import { holdToEndings } from "./hold.js"

holdToEndings("Python")
