import { DateTime, Effect } from "effect"

export interface Tokens {
  /** Every prompt token. The two cache counts are parts of it. */
  readonly input: number
  readonly cacheRead: number
  readonly cacheWrite: number
  readonly output: number
}

interface Listing {
  readonly contextWindow: number | undefined
  readonly cost: (tokens: Tokens) => Effect.Effect<number | null>
}

/** Who bills for the model. A name alone never decides, since a local model may be called anything. */
type Seller = { readonly providerId: string } | { readonly providerApiUrl: string }

/** Looks the model up in the price table that ships with genai-prices. Nothing is fetched. */
export const findListing: (model: string, seller: Seller) => Effect.Effect<Listing | undefined> = Effect.fnUntraced(
  function* (model, seller) {
    const { calcPrice } = yield* Effect.promise(() => import("@pydantic/genai-prices"))
    const sample = calcPrice({ input_tokens: 1, output_tokens: 1 }, model, seller)
    // An entry with no token prices would make every reply look free.
    if (sample === null || sample.total_price === 0) return undefined

    const cost = Effect.fnUntraced(function* (tokens: Tokens) {
      const timestamp = yield* DateTime.nowAsDate
      const usage = {
        input_tokens: tokens.input,
        cache_read_tokens: tokens.cacheRead,
        cache_write_tokens: tokens.cacheWrite,
        output_tokens: tokens.output,
      }
      // calcPrice throws on counts that do not add up, which is no reason to lose the reply.
      return yield* Effect.try(() => calcPrice(usage, model, { ...seller, timestamp })?.total_price ?? null).pipe(
        Effect.orElseSucceed(() => null),
      )
    })
    return { contextWindow: sample.model.context_window ?? undefined, cost }
  },
)
