const compactly = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 })

export const compact = (count: number): string => compactly.format(count)

export const dollars = (amount: number): string =>
  amount > 0 && amount < 0.001 ? "<$0.001" : `$${amount.toFixed(amount > 0 && amount < 0.1 ? 3 : 2)}`

export const folderName = (path: string): string => path.replace(/\/$/, "").replace(/.*\//s, "")

export const ago = (iso: string): string => {
  const minutes = Math.floor((Date.now() - Date.parse(iso)) / 60_000)
  if (minutes < 1) return "just now"
  if (minutes < 60) return `${minutes}m ago`
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`
}

export const firstLine = (text: string): string => text.trim().split("\n", 1)[0] ?? ""

/** In local time, as is `moment`. */
export const day = (iso: string): string => new Date(iso).toDateString()

export const isToday = (iso: string): boolean => day(iso) === new Date().toDateString()

export const moment = (iso: string): string =>
  `${new Date(iso).toTimeString().slice(0, 5)}${isToday(iso) ? "" : ` on ${day(iso).slice(0, 10)}`}`
