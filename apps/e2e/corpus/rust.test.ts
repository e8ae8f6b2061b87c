import { holdToEndings } from "./hold.js"

holdToEndings("Rust")
