/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The keys of the largest groups: more than one if they tie. */
export function mostCommon(values: readonly string[]): string[] {
  const groups = [...groupBy(values, (value) => value)];
  const largest = groups.reduce((size, [, group]) => Math.max(size, group.length), 0);
  return groups.filter(([, group]) => group.length === largest).map(([value]) => value);
}
