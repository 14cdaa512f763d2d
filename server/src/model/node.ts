import type { Doc, Part, SourceFile, Span } from './document';
import { perObject } from './memo';
import { isUnknown, type Text } from './unknown';
import { asList, asText, child, isList, isMap, type Path, type Step, type Value } from './value';

/**
 * Finds things of one sort in a top-level object: `readWorkloads`, `readLegacyExceptions`.
 * It depends on that object alone, so its result lasts until the text changes.
 */
export type Reader<T> = (root: Node) => readonly T[];

const NOTHING: readonly never[] = [];

let slotCount = 0;
const slotOf = perObject<Reader<unknown>, number>(() => slotCount++);

/** A place in a document and the value there, which may be absent. Spans are found only on demand. */
export class Node {
  /** By the reader's slot. Dozens of readers look at every object, and a map for each would be slow and large. */
  private readings: (readonly unknown[] | undefined)[] | undefined;

  private constructor(
    readonly doc: Doc,
    readonly value: Value | undefined,
    readonly parent?: Node,
    readonly step?: Step,
  ) {}

  static root(doc: Doc): Node {
    return new Node(doc, doc.value);
  }

  get file(): SourceFile {
    return this.doc.file;
  }

  get path(): Path {
    return pathOf(this);
  }

  /** Kubernetes reads null as absent. An unknown value counts as set. */
  get isSet(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  /** The value if it is a string or unknown. */
  get text(): Text | undefined {
    return asText(this.value);
  }

  /** The value if it is a fully known string. */
  get string(): string | undefined {
    return typeof this.value === 'string' ? this.value : undefined;
  }

  at(...path: Path): Node {
    let node: Node | undefined;
    // An iterator would cost more than the step, in code that V8 has not yet optimised.
    for (let index = 0; index < path.length; index++) {
      const step = path[index] as Step;
      node = new Node(this.doc, child((node ?? this).value, step), node ?? this, step);
    }
    return node ?? this;
  }

  /** The same place with another value. */
  withValue(value: Value | undefined): Node {
    return new Node(this.doc, value, this.parent, this.step);
  }

  /** The elements of a list. An unknown list gives one unknown element. */
  items(): Node[] {
    return asList(this.value).map((item, index) => new Node(this.doc, item, this, index));
  }

  /** The written entries of a map. `MORE_KEYS` on its value tells whether there may be others. */
  entries(): [key: string, node: Node][] {
    return isMap(this.value) ? Object.keys(this.value).map((key) => [key, this.at(key)]) : [];
  }

  /** The elements of a list of strings, holes included. */
  texts(): Text[] {
    return asList(this.value).filter((item) => typeof item === 'string' || isUnknown(item));
  }

  span(part: Part = 'value'): Span {
    return this.doc.span(this.path, part);
  }

  /** This string, read as YAML or JSON. */
  embedded(): Node[] {
    return this.doc.embedded(this.path).map((doc) => Node.root(doc));
  }

  /** Whether `other` is this place or lies below it. */
  contains(other: Node): boolean {
    if (other.doc !== this.doc) return false;
    const { path } = other;
    return this.path.every((step, index) => path[index] === step);
  }

  /** The reader's result for this object, the same objects on every call. */
  read<T>(reader: Reader<T>): readonly T[] {
    const slot = slotOf(reader);
    this.readings ??= new Array<undefined>(slotCount);
    let found = this.readings[slot];
    if (!found) {
      found = reader(this);
      this.readings[slot] = found = found.length > 0 ? found : NOTHING;
    }
    return found as readonly T[];
  }
}

/** Every string at or below a node. */
export function stringsIn(node: Node): Node[] {
  if (node.string !== undefined) return [node];
  return (isList(node.value) ? node.items() : node.entries().map(([, inner]) => inner)).flatMap(stringsIn);
}

function pathOf({ parent, step }: Node): Step[] {
  if (!parent || step === undefined) return [];
  const path = pathOf(parent);
  path.push(step);
  return path;
}
