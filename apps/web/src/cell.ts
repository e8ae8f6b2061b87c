import { useLayoutEffect, useState } from "preact/hooks"

/** A value that lives outside the component tree, and that components can follow. */
export interface Cell<A> {
  set(value: A): void
  use(): A
}

export const cell = <A>(initial: A): Cell<A> => {
  let current = initial
  const readers = new Set<(value: A) => void>()
  const useCell = () => {
    const [, tell] = useState(current)
    useLayoutEffect(() => {
      readers.add(tell)
      return () => void readers.delete(tell)
    }, [])
    return current
  }
  return {
    set: (value) => {
      current = value
      for (const tell of readers) tell(value)
    },
    use: useCell,
  }
}
