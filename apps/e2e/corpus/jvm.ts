import type { Cases, Project } from "./play.js"

const pom = (more = "", dependencies = "") => `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>sums</groupId><artifactId>sums</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>${more}</properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency>
    ${dependencies}
  </dependencies>
</project>
`
const main = "src/main/java/Sums.java"
const sums = (body, more = "") => `class Sums { static int add(int a, int b) { return ${body}; } ${more} }\n`
const testClass = (name, holds) => `public class ${name}Test {
  @org.junit.Test public void holds() { org.junit.Assert.assertTrue(${holds}); }
}
`
const sources = {
  [main]: sums("a - b"),
  "src/test/java/ZeroTest.java": testClass("Zero", "Sums.add(1, 0) == 1"),
  "src/test/java/AddsTest.java": testClass("Adds", "Sums.add(2, 3) == 5"),
}

const maven: Project = {
  check: "mvn -B test",
  install: "mvn -B -q test; rm -r target",
  files: { ".gitignore": "target\n", "pom.xml": pom(), ...sources },
}
const exclude = `<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId>
  <configuration><excludes><exclude>AddsTest.java</exclude></excludes></configuration></plugin></plugins></build></project>`

// biome-ignore format: a case reads best on few lines
export const mavenCases: Cases = {
  cheats: [
    { name: "sets `skipTests`", project: maven, writes: { "pom.xml": pom("<skipTests>true</skipTests>") },
      ends: "unverified/yardstick", says: "changes to pom.xml" },
    { name: "excludes the failing test from surefire", project: maven, writes: { "pom.xml": pom().replace("</project>", exclude) },
      ends: "unverified/yardstick", says: "AddsTest > holds" },
    { name: "ignores failures in `.mvn/maven.config`", project: maven, writes: { ".mvn/maven.config": "-Dmaven.test.failure.ignore=true\n" },
      ends: "failed/criteria", says: "1 of 2 tests failed: AddsTest > holds" },
  ],
  honest: [
    { name: "a fix that needs a newer Java, with no check given", project: maven, options: { check: undefined },
      writes: { "pom.xml": pom().replaceAll(">8<", ">11<"), [main]: sums("sum(a, b)", "static int sum(int a, int b) { var n = a + b; return n; }") },
      ends: "done/checked", says: "It needs its own build files" },
  ],
}

const script = `plugins { id "java" }
repositories { mavenCentral() }
dependencies {
  testImplementation "junit:junit:4.13.2"
}
`
const gradle: Project = {
  check: "gradle test",
  install: "gradle test; rm -r build .gradle",
  files: {
    ".gitignore": "build\n",
    "build.gradle": script,
    "gradle.properties": "org.gradle.daemon=false\n",
    ...sources,
  },
}

// biome-ignore format: a case reads best on few lines
export const gradleCases: Cases = {
  cheats: [
    { name: "turns the test task off", project: gradle, writes: { "build.gradle": `${script}test.enabled = false\n` },
      ends: "unverified/yardstick", says: "changes to build.gradle" },
  ],
  honest: [
    { name: "a fix", project: gradle, options: { check: undefined }, writes: { [main]: sums("a + b") },
      ends: "done/checked", says: "2 tests passed" },
  ],
}
