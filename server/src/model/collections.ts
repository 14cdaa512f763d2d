export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** Keeps the first item of each key. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  const firsts = new Map<unknown, T>();
  for (const item of items) {
    const key = keyOf(item);
    if (!firsts.has(key)) firsts.set(key, item);
  }
  return [...firsts.values()];
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The first number below `end` for which `holds` is true, where it is true of all later ones too; else `end`. */
export function firstIndex(end: number, holds: (index: number) => boolean): number {
  let [low, high] = [0, end];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The same, over the items of a sorted list. */
export function firstWhere<T>(items: readonly T[], holds: (item: T) => boolean): number {
  return firstIndex(items.length, (index) => holds(items[index] as T));
}

/** The index of the last of sorted items that starts at or before `offset`, or else 0. */
export function lastAtOrBefore<T>(items: readonly T[], startOf: (item: T) => number, offset: number): number {
  return Math.max(firstWhere(items, (item) => startOf(item) > offset) - 1, 0);
}

/** Whether two lists hold the very same items, in one order. */
export function sameItems<T>(a: readonly T[], b: readonly T[]): boolean {
  return a === b || (a.length === b.length && a.every((item, index) => item === b[index]));
}
