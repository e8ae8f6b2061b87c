import { holdToEndings } from "./hold.js"

holdToEndings("Make")
holdToEndings("CMake")
holdToEndings("Meson")
