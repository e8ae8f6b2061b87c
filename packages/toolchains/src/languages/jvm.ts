import { posix } from "node:path"
import { Effect, Glob } from "effect"
import { folderOf, nearest, resolve } from "../paths.js"
import { commandLine, quoted } from "./command-line.js"
import type { Files, Graft, Language } from "./language.js"
import { graftPom } from "./pom.js"

const dependencyBlocks = /^dependencies\s*\{(?:.*\}\s*?$|[\s\S]*?^\})/gm

/** The yardstick's build script, with the source's own `dependencies` blocks. */
const graftGradle: Graft = (source, yardstick) => {
  const rest = (script: string) => script.replace(dependencyBlocks, "").replace(/\s+/g, " ").trim()
  const blocks = source.match(dependencyBlocks) ?? []
  const grafted = () => [yardstick.replace(dependencyBlocks, () => blocks.shift() ?? ""), ...blocks].join("\n")
  return Effect.succeed(yardstick === "" ? "" : rest(source) === rest(yardstick) ? source : grafted())
}

const gradleScript = /(^|\/)(build|settings)\.gradle(\.kts)?$/

/** A command of the folder's build tool, through its wrapper if it has one. */
const byTool = (folder: string, files: Files, maven: string, gradle: string): string | undefined => {
  const has = (...names: Array<string>) => names.some((name) => files.paths.has(resolve(folder, name)))
  const wrapper = (name: string) => {
    const root = nearest(folder, [name], files)
    return root === undefined ? undefined : quoted([`./${posix.relative(`/${folder}`, `/${root}/${name}`)}`])
  }
  if (has("pom.xml")) return `${wrapper("mvnw") ?? "mvn"} ${maven}`
  const isGradle = has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
  return isGradle ? `${wrapper("gradlew") ?? "gradle"} ${gradle}` : undefined
}

/** Maven and Gradle. */
export const jvm: Language = {
  tests: ["**/src/{it,*Test,*Tests,testFixtures}/**"],
  configuration: [
    "**/{.mvn,gradle/wrapper}/**",
    "**/{mvnw,gradlew,gradle.properties,junit-platform.properties,testng.xml,lombok.config}",
    "**/{checkstyle,pmd,spotbugs,findbugs,detekt}{,-*,_*}.{xml,yml}",
    "**/config/{checkstyle,pmd,spotbugs,detekt}/**",
  ],
  build: ["**/pom.xml", "**/*.gradle{,.kts}", "**/{buildSrc,build-logic}/**"],
  mixed: [
    { globs: ["**/pom.xml"], holds: "configuration", graft: graftPom },
    { globs: ["**/build.gradle{,.kts}"], holds: "configuration", graft: graftGradle },
  ],
  suppressions: {
    globs: ["**/*.{java,kt,groovy,scala}"],
    pattern: /(?<=@(?:file:)?Suppress(?:Warnings|FBWarnings)?\()[^)]*|\bNOPMD\b|\bCHECKSTYLE[:.] ?OFF\b/g,
    whole: /^@|CHECKSTYLE/,
    harmless: '"nothing"',
  },
  tools: ["javac", "kotlinc", "jar", "javadoc"],
  expand: (words, folder) =>
    Effect.sync(() => {
      const [program = "", ...args] = words
      if (/^mvn[wd]?$/.test(program)) {
        const named = commandLine(args, "-f --file -s --settings").values("-f", "--file", "-s", "--settings")
        const files = named.filter((path) => !path.endsWith("pom.xml")).map((path) => resolve(folder, path))
        return { runs: [], files, tests: true, goingOn: [...words, "-Dmaven.test.failure.ignore=true"] }
      }
      if (/^gradlew?$/.test(program)) return { runs: [], files: [], tests: true, goingOn: [...words, "--continue"] }
      const sources = args.filter((arg) => arg.endsWith(".java")).map((path) => resolve(folder, path))
      return program === "java" ? { runs: [], files: sources.slice(0, 1), tests: sources.length === 0 } : undefined
    }),
  runners: [
    {
      otherFailure:
        /^(?:\[ERROR\] Failed to execute goal (?!\S*(?:surefire|failsafe))|Execution failed for task '(?!\S*[tT]est'))([^\s']+)/m,
      reports: (paths) =>
        paths.flatMap((path) => {
          const under = (glob: string) => [resolve(Glob.escape(folderOf(path)), glob)]
          if (/(^|\/)pom\.xml$/.test(path)) return under("target/*-reports/TEST-*.xml")
          return gradleScript.test(path)
            ? ["", "*/"].flatMap((inner) => under(`${inner}build/test-results/*/TEST-*.xml`))
            : []
        }),
    },
  ],
  testCommand: (folder, files) => Effect.sync(() => byTool(folder, files, "-B test", "test")),
  // Only a run of the tests asks for all that they need. So it is one that starts none.
  fetch: (folder, files) => {
    const maven = "-B -q -fn test -Dmaven.surefire.debug=-version -Dmaven.compiler.failOnError=false"
    const command = byTool(folder, files, maven, "--continue --no-daemon test --tests NoSuchTest")
    return command === undefined ? undefined : { command, folder }
  },
  // Maven takes what it has from a mirror only while it still knows that mirror.
  settings: {
    ".m2/settings.xml": (text) => {
      const mirrors = /<mirrors>.*?<\/mirrors>/s.exec(text.replace(/<!--.*?-->/gs, ""))?.[0]
      return mirrors ? `<settings>${mirrors.replace(/\/\/[^/<]*@/g, "//")}</settings>\n` : ""
    },
  },
  litter: [
    ".gradle/",
    ...[
      "classes",
      "test-classes",
      "generated-sources",
      "generated-test-sources",
      "maven-status",
      "surefire-reports",
    ].map((name) => `**/target/${name}/`),
  ],
  folders: (home, env, account = home) => {
    const options = [env.MAVEN_ARGS, env.MAVEN_OPTS, env.JAVA_TOOL_OPTIONS].join(" ")
    const property = (name: string) => new RegExp(`-D${name}=(\\S+)`).exec(options)?.[1]
    // Java does not go by HOME.
    const homes = [home, property("user.home") ?? account]
    const gradle = env.GRADLE_USER_HOME ? [env.GRADLE_USER_HOME] : homes.map((one) => `${one}/.gradle`)
    const repository = property("maven.repo.local")
    return {
      toolchains: [
        `${env.SDKMAN_DIR ?? `${home}/.sdkman`}/candidates`,
        ...gradle.map((one) => `${one}/jdks`),
        ...(env.JAVA_HOME ? [env.JAVA_HOME] : []),
      ],
      // Not ~/.m2 or ~/.gradle themselves, whose settings files hold passwords.
      packages: [...(repository ? [repository] : homes.map((one) => `${one}/.m2/repository`)), `${home}/.m2/wrapper`],
      caches: gradle.flatMap((one) => [`${one}/caches`, `${one}/wrapper`]),
    }
  },
}
