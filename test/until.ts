/** Asks again and again, and gives the first answer that is truthy. The test's own timeout bounds it. */
export const until = async (holds) => {
  for (;;) {
    const found = await holds()
    if (found) return found
    await Bun.sleep(20)
  }
}
