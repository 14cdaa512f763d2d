import type { Cluster } from './cluster';
import { firstWhere, groupBy, unique } from './collections';
import type { Exception, Footprint } from './exception';
import type { Indexer } from './reader-cache';
import type { Reader } from './node';
import { prefixOf, type Text } from './unknown';
import { get, type Value } from './value';

interface Entry {
  readonly namespace: string | undefined;
  /** Empty where any name will do. */
  readonly prefix: string;
  readonly position: number;
}

/** Among this many, a near miss tells nothing: every team has its `web`. It also keeps the pairs few. */
export const CROWD = 16;

/** Entries by the start of a name, so that work grows with the matches. */
class PrefixIndex {
  private readonly byPrefix: Map<string, Entry[]>;
  private readonly prefixes: readonly string[];
  private readonly lengths: readonly number[];

  constructor(entries: readonly Entry[]) {
    this.byPrefix = groupBy(entries, ({ prefix }) => prefix);
    this.prefixes = [...this.byPrefix.keys()].sort();
    this.lengths = unique(this.prefixes.map(({ length }) => length)).sort((a, b) => a - b);
  }

  /** The entries with a prefix that starts `text`; if `open`, also those whose prefix starts with it. */
  *named(text: string, open: boolean): Generator<Entry> {
    for (const length of this.lengths) {
      if (length > text.length) break;
      const entries = length > 0 ? this.byPrefix.get(text.slice(0, length)) : undefined;
      if (entries) yield* entries;
    }
    if (!open) return;
    let at = firstWhere(this.prefixes, (prefix) => prefix > text);
    for (; this.prefixes[at]?.startsWith(text); at++) yield* this.byPrefix.get(this.prefixes[at] ?? '') ?? [];
  }

  nameless(): readonly Entry[] {
    return this.byPrefix.get('') ?? [];
  }
}

class Index {
  private readonly all: PrefixIndex;
  private readonly byNamespace: ReadonlyMap<string | undefined, PrefixIndex>;

  constructor(entries: readonly Entry[]) {
    const groups = [...groupBy(entries, ({ namespace }) => namespace)];
    this.byNamespace = new Map(groups.map(([namespace, own]) => [namespace, new PrefixIndex(own)]));
    this.all = new PrefixIndex(entries);
  }

  /** Those that may be in the namespace, and have such a name or none. */
  within(namespace: Text | undefined, text: string, open: boolean): Entry[] {
    const isKnown = typeof namespace === 'string';
    const entries: Entry[] = [];
    for (const index of isKnown
      ? [this.byNamespace.get(namespace), this.byNamespace.get(undefined)]
      : [this.all]) {
      if (!index) continue;
      for (const entry of index.named(text, open)) entries.push(entry);
      for (const entry of index.nameless()) entries.push(entry);
    }
    return entries;
  }

  /** The same with their namesakes in other namespaces, unless those are a crowd. */
  around(namespace: Text | undefined, text: string): Entry[] {
    const own = this.within(namespace, text, true);
    const strays: Entry[] = [];
    for (const entry of typeof namespace === 'string' && text !== '' ? this.all.named(text, true) : []) {
      if (!admitsNamespace(entry, namespace)) strays.push(entry);
      if (strays.length > CROWD) return own;
    }
    return [...own, ...strays];
  }
}

const BY_FOOTPRINT: Indexer<Exception, Index> = {
  keyOf: ({ footprints }) => JSON.stringify(footprints),
  build: (exceptions) =>
    new Index(
      exceptions.flatMap(({ footprints }, position) =>
        footprints.map(({ namespace, namePrefix = '' }) => ({ namespace, prefix: namePrefix, position })),
      ),
    ),
};

/** Exceptions by their footprints. Results keep the order that the exceptions were given in. */
export class ExceptionIndex<T extends Exception> {
  constructor(
    private readonly exceptions: readonly T[],
    private readonly index: Index = BY_FOOTPRINT.build(exceptions),
  ) {}

  /** All that a reader finds in the cluster. This index outlasts most edits. */
  static of<T extends Exception>(cluster: Cluster, reader: Reader<T>): ExceptionIndex<T> {
    return new ExceptionIndex(cluster.collect(reader), cluster.index<Exception, Index>(reader, BY_FOOTPRINT));
  }

  /** Every exception that may affect a request with this namespace and name. */
  candidates(namespace: Text | undefined, name: Text): T[] {
    const [start, open] = [prefixOf(name), typeof name !== 'string'];
    const fits = (footprint: Footprint): boolean => {
      const { namePrefix = '' } = footprint;
      return (
        admitsNamespace(footprint, namespace) &&
        (startsAt(start, footprint) || (open && namePrefix.startsWith(start)))
      );
    };
    return inOrder(this.exceptions, this.index.within(namespace, start, open)).filter(({ footprints }) =>
      footprints.some(fits),
    );
  }

  /** Whether some request may lie in a footprint of this exception and of one of these. */
  overlaps({ footprints }: Pick<Exception, 'footprints'>): boolean {
    return footprints.some((own) =>
      inOrder(this.exceptions, this.index.within(own.namespace, own.namePrefix ?? '', true)).some((other) =>
        other.footprints.some((theirs) => mayShareLabels(own, theirs)),
      ),
    );
  }

  /** Those for a workload and all that it creates, and those that have its name but another namespace. */
  near(namespace: Text | undefined, name: Text): T[] {
    return inOrder(this.exceptions, this.index.around(namespace, stemOf(name))).filter((exception) =>
      isNear(exception, namespace, name),
    );
  }
}

interface Placed {
  readonly namespace: Text | undefined;
  readonly name: Text;
}

const BY_NAME: Indexer<Placed, Index> = {
  keyOf: ({ namespace, name }) => `${knownOf(namespace)} ${stemOf(name)}`,
  build: (objects) =>
    new Index(
      objects.map(({ namespace, name }, position) => ({
        namespace: knownOf(namespace),
        prefix: stemOf(name),
        position,
      })),
    ),
};

/** The other way round: the objects that a reader finds near an exception. */
export function objectsNear<T extends Placed>(
  cluster: Cluster,
  reader: Reader<T>,
  exception: Pick<Exception, 'footprints'>,
): T[] {
  const all = cluster.collect(reader);
  const index = cluster.index<Placed, Index>(reader, BY_NAME);
  const narrowed = inOrder(
    all,
    exception.footprints.flatMap(({ namespace, namePrefix = '' }) => index.around(namespace, namePrefix)),
  );
  return narrowed.filter(({ namespace, name }) => isNear(exception, namespace, name));
}

/** Whether the exception has the object's name, or that of what it creates; or has no name, and its namespace. */
export function isNear(
  { footprints }: Pick<Exception, 'footprints'>,
  namespace: Text | undefined,
  name: Text,
): boolean {
  const start = prefixOf(name);
  for (const footprint of footprints) {
    const { namePrefix } = footprint;
    if (!namePrefix ? admitsNamespace(footprint, namespace) : startsAt(start, footprint)) return true;
    if (namePrefix?.startsWith(start) && (typeof name !== 'string' || namePrefix[start.length] === '-'))
      return true;
  }
  return false;
}

/** Whether an object with these labels may lie in one of the exception's footprints. */
export function mayFitLabels(
  { footprints }: Pick<Exception, 'footprints'>,
  labels: Value | undefined,
): boolean {
  return footprints.some(({ label }) => {
    const value = label && get(labels, label.key);
    return !label || (typeof value === 'string' ? label.values.includes(value) : value !== undefined);
  });
}

function mayShareLabels({ label: own }: Footprint, { label: other }: Footprint): boolean {
  return !own || own.key !== other?.key || own.values.some((value) => other.values.includes(value));
}

function knownOf(namespace: Text | undefined): string | undefined {
  return typeof namespace === 'string' ? namespace : undefined;
}

/** A whole name is near `web` and `web-api`, but not `website`. */
function startsAt(name: string, { namePrefix = '', isWholeName }: Footprint): boolean {
  return name.startsWith(namePrefix) && (!isWholeName || (name[namePrefix.length] ?? '-') === '-');
}

/** What the names of an object's descendants start with. */
function stemOf(name: Text): string {
  return typeof name === 'string' ? `${name}-` : name.prefix;
}

function admitsNamespace(footprint: Footprint, namespace: Text | undefined): boolean {
  return (
    footprint.namespace === undefined || typeof namespace !== 'string' || footprint.namespace === namespace
  );
}

function inOrder<T>(all: readonly T[], entries: readonly Entry[]): T[] {
  return unique(entries.map(({ position }) => position))
    .sort((a, b) => a - b)
    .map((position) => all[position] as T);
}
