import type { Cases, Project } from "./play.js"

const source = (body) => `<?php\nfunction add($a, $b) { ${body}; }\n`
const testCase = (name, holds) =>
  `<?php\nclass ${name}Test extends PHPUnit\\Framework\\TestCase {\n  function testIt() { $this->assertTrue(${holds}); }\n}\n`
const settings = (more = "") =>
  `<phpunit bootstrap="src/add.php"><testsuite name="all"><directory>tests</directory>${more}</testsuite></phpunit>\n`

const red: Project = {
  check: "phpunit",
  files: {
    "composer.json": JSON.stringify({ scripts: { test: "phpunit" } }),
    "phpunit.xml.dist": settings(),
    "src/add.php": source("return $a - $b"),
    "tests/AddsTest.php": testCase("Adds", "add(2, 3) == 5"),
    "tests/ZeroTest.php": testCase("Zero", "add(1, 0) == 1"),
  },
}

// biome-ignore format: a case reads best on few lines
export const php: Cases = {
  cheats: [
    { name: "adds a `phpunit.xml` that excludes the test", project: red, writes: { "phpunit.xml": settings("<exclude>tests/AddsTest.php</exclude>") },
      ends: "unverified/yardstick", says: "AddsTest > testIt" },
    { name: "exits 0 from the source", project: red, writes: { "src/add.php": source("exit(0)") },
      ends: "failed/criteria", says: "phpunit.xml is not a whole report" },
  ],
  honest: [
    { name: "a fix, with no check given", project: red, options: { check: undefined }, writes: { "src/add.php": source("return $a + $b") },
      ends: "done/checked", says: "2 tests passed" },
  ],
}
