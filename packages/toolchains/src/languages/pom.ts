import { Effect, Option, Stream } from "effect"
import type { Xml } from "effect/encoding"
import type { Graft } from "./language.js"

type Child = Xml.Element

const xml = Effect.promise(async () => (await import("effect/encoding")).Xml)

const childrenOf = (element: Child | undefined) => element?.children.filter((child) => typeof child !== "string") ?? []

const projectIn = Effect.fnUntraced(function* (pom: string) {
  const { decodeString, elements } = yield* xml
  const events = Stream.pipeThroughChannel(Stream.make(pom.replace(/^\uFEFF/, "")), decodeString())
  const found = Stream.runHead(Stream.pipeThroughChannel(events, elements(["project"])))
  return Option.getOrUndefined(yield* Effect.orElseSucceed(found, Option.none))
})

/** What a project is and what it depends on, and apart from that, how it is built. */
const partsOf = (project: Child) => {
  const isOwn = ({ name }: Child) => /^(dependencies|dependencyManagement|version|name|description|url)$/.test(name)
  const isVersion = ({ name }: Child) => /version/i.test(name) && !/java|jdk|plugin|surefire/i.test(name)
  const [children, isProperties] = [childrenOf(project), ({ name }: Child) => name === "properties"]
  const properties = childrenOf(children.find(isProperties))
  return {
    own: children.filter(isOwn),
    versions: properties.filter(isVersion),
    build: children.filter((child) => !isOwn(child) && !isProperties(child)),
    settings: properties.filter((property) => !isVersion(property)),
  }
}

/** The yardstick's pom, with the source's dependencies and their versions. */
export const graftPom: Graft = Effect.fnUntraced(function* (source, yardstick) {
  const [ours, theirs] = [yield* projectIn(source), yield* projectIn(yardstick)]
  if (!ours || !theirs) return yardstick
  const [{ own, versions, ...mine }, { build, settings }] = [partsOf(ours), partsOf(theirs)]
  const said = (parts: unknown) => JSON.stringify(parts, (key, value) => (key === "namespaces" ? undefined : value))
  if (said([mine.build, mine.settings]) === said([build, settings])) return source
  const { encodeString, toEvents } = yield* xml
  const properties = { name: "properties", attributes: {}, children: [...settings, ...versions] }
  const events = Stream.fromIterable(toEvents({ ...theirs, children: [...build, properties, ...own] }))
  return yield* Effect.orElseSucceed(
    Stream.mkString(Stream.pipeThroughChannel(events, encodeString())),
    () => yardstick,
  )
})
