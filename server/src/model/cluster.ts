import type { Assumption } from './decision';
import { assumedDoc, docWithValue } from './document';
import { Node, type Reader } from './node';
import type { Settings } from './settings';
import { get, withValue, type Value } from './value';

/** Everything that is deployed together. It never changes, so it can remember what is derived from it. */
export class Cluster {
  private readonly derived = new Map<unknown, unknown>();

  /** `roots` are the top-level objects, in file order. */
  constructor(
    readonly name: string,
    readonly roots: readonly Node[],
    readonly settings: Settings,
    /** What was taken for granted in putting these objects together. */
    readonly assumptions: readonly Assumption[] = [],
  ) {}

  /** Plain objects as a cluster, for questions that involve no file. */
  static of(objects: readonly Value[], settings: Settings): Cluster {
    return new Cluster('default', [], settings).adding(objects);
  }

  /** What `reader` finds in all the objects. */
  collect<T>(reader: Reader<T>): readonly T[] {
    return this.remember(reader, () => this.roots.flatMap((root) => root.read(reader)));
  }

  /** Runs `compute` once for this cluster. Pass a named function, since it is also the key. */
  derive<T>(compute: (cluster: Cluster) => T): T {
    return this.remember(compute, () => compute(this));
  }

  /** Runs `compute` once for this cluster and `subject`. */
  deriveFor<S, T>(compute: (cluster: Cluster, subject: S) => T, subject: S): T {
    const results = this.remember(compute, () => new Map<S, T>());
    if (!results.has(subject)) results.set(subject, compute(this, subject));
    return results.get(subject) as T;
  }

  /** What if these objects were there too? */
  adding(objects: readonly Value[], label = 'trial'): Cluster {
    const added = objects.map((object) => Node.root(assumedDoc(object, label)));
    return new Cluster(this.name, [...this.roots, ...added], this.settings, this.assumptions);
  }

  /** What if `node` held this value, or with undefined, were removed? */
  replacing(node: Node, value: Value | undefined): Cluster {
    const roots = this.roots.flatMap((root) => {
      if (!root.contains(node)) return [root];
      if (value === undefined && node.contains(root)) return [];
      const changed = withValue(root.doc.value, node.path, value);
      return get(changed, ...root.path) === null
        ? []
        : [Node.root(docWithValue(root.doc, changed)).at(...root.path)];
    });
    return new Cluster(this.name, roots, this.settings, this.assumptions);
  }

  private remember<T>(key: unknown, compute: () => T): T {
    if (!this.derived.has(key)) this.derived.set(key, compute());
    return this.derived.get(key) as T;
  }
}
