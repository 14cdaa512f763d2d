import type { Doc, Part, SourceFile, Span, TextProblem } from '../model/document';
import { display } from '../model/unknown';
import type { Path, Value } from '../model/value';
import { splitDocuments } from './chunks';
import { commentsOf } from './comments';
import { isLineMark } from './holes';
import { Reading } from './reading';
import { stringOffsets } from './string-offsets';
import { childOf, isEmpty, resolved } from './tree';
import type { Entry, Item, Scalar, ScalarStyle, Tree } from './tree';

/** Where in a file the text of a document comes from. */
export interface Placement {
  readonly file: SourceFile;
  readonly origin: Doc['origin'];
  readonly toFile: (span: Span) => Span;
  /** The styles of the strings that it stands in, from the outside in. */
  readonly hosts: readonly ScalarStyle[];
}

export function shifted(placement: Placement, by: number): Placement {
  return { ...placement, toFile: ({ start, end }) => placement.toFile({ start: start + by, end: end + by }) };
}

/** A reading at its place in a file. */
export class TextDoc implements Doc {
  readonly origin: Doc['origin'];
  readonly value: Value;
  readonly variants: readonly Doc[] = [];
  readonly problems: readonly TextProblem[];
  private inner: Map<Scalar, readonly Doc[]> | undefined;

  constructor(
    readonly reading: Reading,
    public placement: Placement,
    problems = reading.problems,
  ) {
    this.origin = placement.origin;
    this.value = reading.value;
    this.problems = problems.map((problem) => ({ ...problem, span: placement.toFile(problem.span) }));
  }

  get file(): SourceFile {
    return this.placement.file;
  }

  /** Whether nothing that it has handed out holds a position, so that its placement may change. */
  get canMove(): boolean {
    return this.problems.length === 0 && !this.inner;
  }

  span(path: Path, part: Part): Span {
    const { item, exact } = this.find(path);
    const { start, end } = item ? spanOf(item, exact ? part : 'key') : { start: 0, end: 0 };
    return this.placement.toFile({ start, end });
  }

  spanInString(path: Path, start: number, end: number): Span {
    const string = this.stringAt(path);
    if (!string || string.scalar.marked !== undefined) return this.span(path, 'value');
    return this.placement.toFile(
      stringOffsets(this.reading.text, string.scalar, string.content)({ start, end }),
    );
  }

  comments(path: Path): readonly string[] {
    const { text, tree, holes } = this.reading;
    const { item, exact } = this.find(path);
    const comments = tree && item && exact ? commentsOf(text, tree, item) : [];
    return holes
      ? comments.filter((comment) => !isLineMark(comment)).map((comment) => display(holes.toText(comment)))
      : comments;
  }

  embedded(path: Path): readonly Doc[] {
    const string = this.stringAt(path);
    if (!string) return [];
    this.inner ??= new Map();
    let docs = this.inner.get(string.scalar);
    if (!docs) this.inner.set(string.scalar, (docs = this.readString(string.scalar, string.content)));
    return docs;
  }

  private readString(scalar: Scalar, content: string): Doc[] {
    let offsets: ((part: Span) => Span) | undefined;
    const placement: Placement = {
      ...this.placement,
      hosts: [...this.placement.hosts, scalar.style],
      toFile: (span) =>
        this.placement.toFile((offsets ??= stringOffsets(this.reading.text, scalar, content))(span)),
    };
    return splitDocuments(content).flatMap(({ start, text }) => {
      const holes = scalar.marked === undefined ? undefined : this.reading.holes;
      const reading = Reading.of(text, holes);
      const problems = reading?.problems.filter(({ type }) => !holes || type !== 'syntax');
      return reading ? [new TextDoc(reading, shifted(placement, start), problems)] : [];
    });
  }

  private stringAt(path: Path): { scalar: Scalar; content: string } | undefined {
    const { item, exact } = this.find(path);
    const scalar = item && exact ? resolved(item.value) : undefined;
    if (scalar?.type !== 'scalar') return undefined;
    const content = scalar.marked ?? scalar.value;
    return typeof content === 'string' ? { scalar, content } : undefined;
  }

  /** The item at `path`, or its nearest ancestor. */
  private find(path: Path): { item: Item | undefined; exact: boolean } {
    const { tree } = this.reading;
    if (!tree) return { item: undefined, exact: false };
    let item: Item = { start: tree.start, value: tree };
    for (const step of path) {
      const next = childOf(item.value, step);
      if (!next) return { item, exact: false };
      item = next;
    }
    return { item, exact: true };
  }
}

function spanOf(item: Item | Entry, part: Part): Span {
  if (part === 'entry') return { start: item.start, end: item.value.end };
  if (part === 'value' && !isEmpty(item.value)) return item.value;
  if ('key' in item) return item.key;
  return isEmpty(item.value) ? { start: item.start, end: item.value.end } : headOf(item.value);
}

/** What stands in for the key of a list element or a document. */
function headOf(tree: Tree): Span {
  const first = tree.type === 'map' ? tree.entries[0] : tree.type === 'list' ? tree.items[0] : undefined;
  return first ? spanOf(first, 'key') : tree;
}
