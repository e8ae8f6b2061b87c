import { basename, join } from "node:path"
import { Effect, type Layer } from "effect"
import { HttpRouter, HttpServerResponse } from "effect/http"
import { refusal } from "./guard.js"
import { packageRoot } from "./package-root.js"

/** Only the page's own files load, and the browser itself refuses to turn a string into markup or code. */
const policy = [
  "default-src 'none'",
  ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  ...["base-uri", "form-action", "frame-ancestors", "trusted-types"].map((directive) => `${directive} 'none'`),
  "require-trusted-types-for 'script'",
].join("; ")

const respondWith = async (file: Bun.BuildArtifact) =>
  HttpServerResponse.uint8Array(new Uint8Array(await file.arrayBuffer()), {
    contentType: file.type,
    headers: {
      "content-security-policy": policy,
      "x-content-type-options": "nosniff",
      "referrer-policy": "no-referrer",
      // Every other file has its content's hash in its name.
      "cache-control": file.path.endsWith(".html") ? "no-store" : "max-age=31536000, immutable",
    },
  })

const build = Effect.promise(async () => {
  const { outputs } = await Bun.build({
    entrypoints: [join(packageRoot, "apps/web/src/index.html")],
    jsx: { runtime: "automatic", importSource: "preact", development: false },
    publicPath: "/assets/",
    minify: true,
    splitting: true,
  })
  return new Map(
    await Promise.all(outputs.map(async (file) => [basename(file.path), await respondWith(file)] as const)),
  )
})

/** The dashboard, built when it is first asked for. Bun's own HTML routes would bypass the guard. */
export const pageRoutes: Layer.Layer<never, never, HttpRouter.HttpRouter> = HttpRouter.use(
  Effect.fnUntraced(function* (router) {
    const files = yield* Effect.cached(Effect.uninterruptible(build))
    const serve = (name = "") =>
      Effect.map(files, (built) => built.get(name) ?? refusal("not-found", "There is no such file. Reload the page."))
    yield* router.add("GET", "/", serve("index.html"))
    yield* router.add(
      "GET",
      "/assets/:name",
      Effect.flatMap(HttpRouter.params, ({ name }) => serve(name)),
    )
  }),
)
