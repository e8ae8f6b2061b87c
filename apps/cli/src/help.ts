import { Option } from "effect"
import { CliOutput, type HelpDoc } from "effect/cli"
import { hanging, painter, program } from "./terminal.js"

type Row = readonly [term: string, meaning: string]

const environment: ReadonlyArray<Row> = [
  ["ANTHROPIC_API_KEY", "For anthropic/ID, the default when it is set"],
  ["OPENAI_API_KEY", "For openai/ID"],
  ["THESEUS_BASE_URL", "For compat/ID and ollama/ID, with THESEUS_API_KEY if needed"],
  ["THESEUS_MODEL", "The model when there is no --model"],
  ["THESEUS_CHALLENGE", "off, to go without the challenger unless --challenge is given"],
  ["THESEUS_PORT", "The daemon's port on 127.0.0.1 (default: 7433)"],
  ["THESEUS_HOME", "Holds missions and config.yaml (default: ~/.theseus)"],
]

const exitCodes = "0 done, 1 failed, 2 bad input, 3 unverified, 4 not over, 5 cancelled"

const flagRow = ({ name, aliases, type, description }: HelpDoc.FlagDoc): Row => {
  const value = type === "boolean" ? "" : name === "completions" ? " SHELL" : ` ${type}`
  return [[`--${name}`, ...aliases].join(", ") + value, Option.getOrElse(description, () => "")]
}

const formatHelpDoc = (doc: HelpDoc.HelpDoc): string => {
  const { stdout } = process
  const paint = painter(stdout)
  const isRoot = doc.usage.startsWith("theseus <")
  const called = (command: string) => command.replace(/^theseus/, program)
  const section = (title: string, lines: ReadonlyArray<string>) =>
    lines.length > 0 ? [[paint("bold", title), ...lines].join("\n")] : []
  const table = (title: string, rows: ReadonlyArray<Row>) => {
    const width = Math.max(...rows.map(([term]) => term.length))
    const lines = rows.map(([term, meaning]) => hanging(`  ${paint("cyan", term.padEnd(width))}  `, meaning, stdout))
    return section(title, lines)
  }

  const flags = [...doc.flags, ...(doc.inheritedFlags ?? []), ...(isRoot ? (doc.globalFlags ?? []) : [])]
  const examples = (doc.examples ?? []).flatMap(({ command, description }) => [
    ...(description ? [paint("dim", `  # ${description}`)] : []),
    `  ${called(command)}`,
  ])
  return [
    hanging("", doc.description, stdout),
    ...section("Usage", [`  ${called(doc.usage)}`]),
    ...(doc.subcommands ?? []).flatMap(({ group, commands }) =>
      table(
        group ?? "Commands",
        commands.map(({ name, description }) => [name, description]),
      ),
    ),
    ...table(
      "Arguments",
      (doc.args ?? []).map(({ name, description }) => [`<${name}>`, Option.getOrElse(description, () => "")]),
    ),
    ...table("Flags", flags.map(flagRow)),
    ...(isRoot
      ? [...table("Environment", environment), ...section("Exit codes", [hanging("  ", exitCodes, stdout)])]
      : []),
    ...section("Examples", examples),
  ].join("\n\n")
}

/** Help that fits the terminal, and that tells a newcomer which variables to set. */
export const formatter: CliOutput.Formatter = {
  ...CliOutput.defaultFormatter(),
  formatHelpDoc,
  formatVersion: (name, version) => `${name} ${version}`,
}
