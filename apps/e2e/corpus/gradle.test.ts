import { holdToEndings } from "./hold.js"

holdToEndings("Gradle")
