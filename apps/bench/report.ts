// What the parts share: how a figure is taken, and how it is printed.

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]

/** Runs the subjects in turn, round after round, so that a busy moment falls on all. Gives each one's median time. */
export const race = async (rounds, subjects) => {
  const times = Object.fromEntries(Object.keys(subjects).map((name) => [name, []]))
  for (let round = 0; round < rounds; round++) {
    for (const [name, subject] of Object.entries(subjects)) {
      const started = performance.now()
      await subject(round)
      times[name].push(performance.now() - started)
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, samples]) => [name, median(samples)]))
}

export const time = (millis) => (millis < 1000 ? `${millis.toFixed(0)} ms` : `${(millis / 1000).toFixed(2)} s`)
export const mebibytes = (bytes) => `${(bytes / 2 ** 20).toFixed(bytes < 2 ** 25 ? 1 : 0)} MiB`

/** The first `labels` columns are text, and the rest figures. */
export const printTable = (head, rows, labels = 1) => {
  const rule = head.map((_, column) => (column < labels ? "---" : "--:"))
  console.log(`${[head, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n")}\n`)
}

/** Theseus's figure may be at most `limit` times the other. */
export const goal = ({ work, ours, against, theirs, limit, unit = time }) => [
  work,
  against,
  unit(ours),
  unit(theirs),
  `${(ours / theirs).toFixed(2)}×`,
  `${Number(limit.toFixed(3))}×`,
  ours <= limit * theirs ? "met" : "**missed**",
]

export const printGoals = (goals) =>
  printTable(["Work", "Against", "Theseus", "The other", "Ratio", "At most", "Goal"], goals, 2)
