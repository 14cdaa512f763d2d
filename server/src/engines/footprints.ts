import { groupBy } from '../model/collections';
import type { Exception, Footprint } from '../model/exception';
import { prefixOf, type Text } from '../model/unknown';

/** Finds entries by a name's start without visiting the others, so that work grows with the matches. */
class PrefixIndex<T> {
  private readonly byPrefix: Map<string, { readonly entry: T }[]>;
  private readonly sorted: readonly string[];

  constructor(entries: readonly { readonly prefix: string; readonly entry: T }[]) {
    this.byPrefix = groupBy(entries, ({ prefix }) => prefix);
    this.sorted = [...this.byPrefix.keys()].sort();
  }

  /** The entries whose prefix starts `text`; if `open`, also those whose prefix starts with it. */
  find(text: string, open: boolean): T[] {
    const prefixes = Array.from({ length: text.length + 1 }, (_, length) => text.slice(0, length));
    for (let at = open ? this.firstAfter(text) : Infinity; this.sorted[at]?.startsWith(text); at++) {
      prefixes.push(this.sorted[at] ?? '');
    }
    return prefixes.flatMap((prefix) => this.byPrefix.get(prefix) ?? []).map(({ entry }) => entry);
  }

  private firstAfter(text: string): number {
    let [low, high] = [0, this.sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.sorted[middle] ?? '') <= text) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

interface Entry<T> extends Footprint {
  readonly exception: T;
  readonly position: number;
}

/** Exceptions by their footprints. Results keep the order that the exceptions were given in. */
export class ExceptionIndex<T extends Exception> {
  private readonly byName: PrefixIndex<Entry<T>>;
  private readonly nameless: Map<string | undefined, Entry<T>[]>;

  constructor(exceptions: readonly T[]) {
    const entries = exceptions.flatMap((exception, position) =>
      exception.footprints.map((footprint) => ({ ...footprint, exception, position })),
    );
    this.byName = new PrefixIndex(
      entries.flatMap((entry) => (entry.namePrefix ? [{ prefix: entry.namePrefix, entry }] : [])),
    );
    this.nameless = groupBy(
      entries.filter(({ namePrefix }) => !namePrefix),
      ({ namespace }) => namespace,
    );
  }

  /** Every exception that may affect a request with this namespace and name. */
  candidates(namespace: Text | undefined, name: Text): T[] {
    const named = this.byName.find(prefixOf(name), typeof name !== 'string');
    return inOrder([
      ...named.filter((entry) => admitsNamespace(entry, namespace)),
      ...this.namelessIn(namespace),
    ]);
  }

  /** Those for a workload and all that it creates, and those that have its name but another namespace. */
  near(namespace: Text | undefined, name: Text): T[] {
    const named =
      typeof name === 'string' ? this.byName.find(`${name}-`, true) : this.byName.find(name.prefix, true);
    return inOrder([...named, ...this.namelessIn(namespace)]);
  }

  private namelessIn(namespace: Text | undefined): Entry<T>[] {
    if (typeof namespace !== 'string') return [...this.nameless.values()].flat();
    return [...(this.nameless.get(namespace) ?? []), ...(this.nameless.get(undefined) ?? [])];
  }
}

/** The test behind `ExceptionIndex.near`, for one pair. */
export function isNear(exception: Exception, namespace: Text | undefined, name: Text): boolean {
  const start = typeof name === 'string' ? `${name}-` : name.prefix;
  return exception.footprints.some((footprint) =>
    footprint.namePrefix
      ? start.startsWith(footprint.namePrefix) || footprint.namePrefix.startsWith(start)
      : admitsNamespace(footprint, namespace),
  );
}

function admitsNamespace(footprint: Footprint, namespace: Text | undefined): boolean {
  return (
    footprint.namespace === undefined || typeof namespace !== 'string' || footprint.namespace === namespace
  );
}

function inOrder<T>(entries: Entry<T>[]): T[] {
  return [...new Set(entries.sort((a, b) => a.position - b.position).map(({ exception }) => exception))];
}
