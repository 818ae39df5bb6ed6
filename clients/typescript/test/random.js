/** Choices that are the same on every run. */
export function seeded(seed) {
  const between = (low, high) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return low + (seed % (high - low + 1));
  };
  return { between, pick: (items) => items[between(0, items.length - 1)] };
}
