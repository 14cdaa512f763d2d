import type { Assumption } from './decision';
import { assumedDoc, docWithValue } from './document';
import { ReaderCache, type Indexer, type Replacement } from './reader-cache';
import { Node, type Reader } from './node';
import type { Settings } from './settings';
import type { Unread } from './unit';
import { withValue, type Value } from './value';

/** Everything that is deployed together. It never changes, so it can remember what is derived from it. */
export class Cluster {
  private readonly derived = new Map<unknown, unknown>();
  private readonly readerCaches = new Map<Reader<unknown>, ReaderCache<unknown>>();

  /** `roots` are the top-level objects, in file order. */
  constructor(
    readonly name: string,
    readonly roots: readonly Node[],
    readonly settings: Settings,
    /** What was taken for granted in putting these objects together. */
    readonly assumptions: readonly Assumption[] = [],
    /** What is deployed here too, and was not read. */
    readonly unread: readonly Unread[] = [],
  ) {}

  /** Plain objects as a cluster, for questions that involve no file. */
  static of(objects: readonly Value[], settings: Settings): Cluster {
    return new Cluster('default', [], settings).adding(objects);
  }

  /** What `reader` finds in all the objects. */
  collect<T>(reader: Reader<T>): readonly T[] {
    return this.readerCache(reader).items;
  }

  /** An index of the positions in `collect(reader)`. */
  index<T, I>(reader: Reader<T>, indexer: Indexer<T, I>): I {
    return this.readerCache(reader).index(indexer);
  }

  /** Runs `compute` once for this cluster. Pass a named function, since it is also the key. */
  derive<T>(compute: (cluster: Cluster) => T): T {
    return this.remember(compute, () => compute(this));
  }

  /** Runs `compute` once for this cluster and `subject`. */
  deriveFor<S, T>(compute: (cluster: Cluster, subject: S) => T, subject: S): T {
    return this.remembered(compute, subject, () => compute(this, subject));
  }

  /** The same where `key` only stands for what `compute` needs. `owner` keeps the keys of each use apart. */
  remembered<T>(owner: unknown, key: unknown, compute: () => T): T {
    const results = this.remember(owner, () => new Map<unknown, T>());
    const known = results.get(key);
    if (known !== undefined) return known;
    if (!results.has(key)) results.set(key, compute());
    return results.get(key) as T;
  }

  /** Those of one file's objects that it holds. They stand in a run, unless it took a copy from elsewhere. */
  among(roots: readonly Node[]): readonly Node[] {
    const start = roots[0] ? this.roots.indexOf(roots[0]) : 0;
    if (roots.every((root, offset) => this.roots[start + offset] === root)) return roots;
    const held = this.remember('roots', () => new Set(this.roots));
    return roots.filter((root) => held.has(root));
  }

  /** The same with other objects or settings. Nothing that was read or derived carries over. */
  with({
    roots = this.roots,
    settings = this.settings,
  }: Partial<Pick<Cluster, 'roots' | 'settings'>>): Cluster {
    return new Cluster(this.name, roots, settings, this.assumptions, this.unread);
  }

  /** What if these objects were there too? */
  adding(objects: readonly Value[], label = 'trial'): Cluster {
    const added = objects.map((object) => Node.root(assumedDoc(object, label)));
    return this.spliced({ start: this.roots.length, count: 0, roots: added });
  }

  /** What if `node` held this value, or with undefined, were removed? */
  replacing(node: Node, value: Value | undefined): Cluster {
    const start = this.roots.findLastIndex((root) => root.contains(node));
    const root = this.roots[start];
    if (!root) return this;
    const isRemoved = value === undefined && node.contains(root);
    const changed = isRemoved ? [] : [docWithValue(root.doc, withValue(root.doc.value, node.path, value))];
    return this.spliced({ start, count: 1, roots: changed.map((doc) => Node.root(doc).at(...root.path)) });
  }

  /** With a run of objects replaced. What readers found in the others carries over; what was derived does not. */
  spliced(whole: Replacement): Cluster {
    const replacement = this.trimmed(whole);
    const { start, count, roots } = replacement;
    const all = this.roots.slice(0, start).concat(roots, this.roots.slice(start + count));
    const next = this.with({ roots: all });
    for (const [reader, readerCache] of this.readerCaches)
      next.readerCaches.set(reader, readerCache.after(replacement));
    return next;
  }

  /** An edit leaves most objects of its file as they are. */
  private trimmed({ start, count, roots }: Replacement): Replacement {
    const most = Math.min(count, roots.length);
    let [head, tail] = [0, 0];
    while (head < most && roots[head] === this.roots[start + head]) head++;
    while (head + tail < most && roots.at(-1 - tail) === this.roots[start + count - 1 - tail]) tail++;
    return { start: start + head, count: count - head - tail, roots: roots.slice(head, roots.length - tail) };
  }

  private readerCache<T>(reader: Reader<T>): ReaderCache<T> {
    let readerCache = this.readerCaches.get(reader);
    if (!readerCache)
      this.readerCaches.set(reader, (readerCache = ReaderCache.of<unknown>(reader, this.roots)));
    return readerCache as ReaderCache<T>;
  }

  private remember<T>(key: unknown, compute: () => T): T {
    const known = this.derived.get(key);
    if (known !== undefined) return known as T;
    if (!this.derived.has(key)) this.derived.set(key, compute());
    return this.derived.get(key) as T;
  }
}
