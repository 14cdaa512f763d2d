import { MOST_NESTING } from './limits';
import { plainBetween, plainLineEnd, scanBlockScalar, scanQuoted } from './scan-scalars';
import { plainScalar, type Entry, type Item, type Parsed, type Scalar, type Tree } from './tree';

const NOT_PLAIN = '&*!|>%@`,[]{}#?:';
const LONGEST_KEY = 1000;

class Unusual extends Error {}

/**
 * Reads the YAML that people usually write, and all JSON, many times faster than the library.
 * Undefined for anything else: tags, complex keys, tabs, and every mistake.
 */
export function parseQuickly(text: string): Parsed | undefined {
  try {
    return /\r(?!\n)|\uFEFF/.test(text) ? undefined : { tree: new QuickParser(text).document() };
  } catch (error) {
    if (error instanceof Unusual) return undefined;
    throw error;
  }
}

function unusual(): never {
  throw new Unusual();
}

class QuickParser {
  private at = 0;
  private lineStart = 0;
  private depth = 0;
  private readonly anchors = new Map<string, Tree>();

  constructor(private readonly text: string) {}

  document(): Tree | undefined {
    if (this.skipBlanks() < 0) return undefined;
    const tree = this.block(-1);
    return this.at < this.text.length ? unusual() : tree;
  }

  /** Moves to the next token and gives its column, or -1 at the end. */
  private skipBlanks(inFlow = false): number {
    const { text } = this;
    for (; this.at < text.length; this.at++) {
      const code = text.charCodeAt(this.at);
      if (code === 10) this.lineStart = this.at + 1;
      else if (code === 35) this.at = (text.indexOf('\n', this.at) + 1 || text.length + 1) - 2;
      else if (code === 9 && !inFlow) unusual();
      else if (code !== 32 && code !== 13 && code !== 9) return this.at - this.lineStart;
    }
    return -1;
  }

  private get column(): number {
    return this.at < this.text.length ? this.at - this.lineStart : -1;
  }

  private isIndicator(character: string): boolean {
    return this.text[this.at] === character && !(this.text.charCodeAt(this.at + 1) > 32);
  }

  /** Reads a value that may be a block collection, and stops at the token after it. */
  private block(parentColumn: number): Tree {
    if (++this.depth > MOST_NESTING) unusual();
    const { column } = this;
    const key = this.isIndicator('-') ? undefined : this.key();
    const tree = key
      ? this.map(key, column)
      : this.isIndicator('-')
        ? this.list(column)
        : this.leaf(parentColumn);
    this.depth--;
    return tree;
  }

  /** A key and its colon, if the line starts with one. */
  private key(): Scalar | undefined {
    const { text, at: start, lineStart } = this;
    if ('[{|>*'.includes(text.charAt(start))) return undefined;
    const key = this.scalar(false);
    while (text[this.at] === ' ') this.at++;
    if (this.isIndicator(':') && this.lineStart === lineStart && this.at++ - start < LONGEST_KEY) return key;
    [this.at, this.lineStart] = [start, lineStart];
    return undefined;
  }

  private map(firstKey: Scalar, column: number): Tree {
    const entries: Entry[] = [];
    for (let key = firstKey; ; key = this.key() ?? unusual()) {
      const value = this.valueAfter(':', column);
      entries.push(entryOf(key, value));
      if (this.column > column) unusual();
      if (this.column < column)
        return { type: 'map', flow: false, entries, start: firstKey.start, end: value.end };
    }
  }

  private list(column: number): Tree {
    const items: Item[] = [];
    const first = this.at;
    for (;;) {
      const start = this.at++;
      const value = this.valueAfter('-', column);
      items.push({ start, value });
      if (this.column > column) unusual();
      if (this.column < column || !this.isIndicator('-'))
        return { type: 'list', flow: false, items, start: first, end: value.end };
    }
  }

  private valueAfter(indicator: ':' | '-', column: number): Tree {
    const { at: after, lineStart } = this;
    this.skipBlanks();
    const anchor = this.lineStart === lineStart ? this.name('&') : undefined;
    const next = this.skipBlanks();
    let value: Tree;
    if (next >= 0 && this.lineStart === lineStart)
      value = indicator === ':' || anchor ? this.leaf(column) : this.block(column);
    else if (next > column || (next === column && indicator === ':' && this.isIndicator('-')))
      value = this.block(column);
    else value = plainScalar(null, after);
    if (anchor) this.anchors.set(anchor, value.type === 'alias' ? unusual() : value);
    return value;
  }

  /** The name of an anchor or an alias, if one stands here. */
  private name(sign: '&' | '*'): string | undefined {
    if (this.text[this.at] !== sign) return undefined;
    const pattern = sign === '&' ? /^[\w-]+(?=\s)/ : /^[\w-]+(?=[\s,\]}]|$)/;
    const [name] = pattern.exec(this.text.slice(this.at + 1, this.at + LONGEST_KEY)) ?? unusual();
    this.at += name.length + 1;
    return name;
  }

  /** A scalar or a flow collection, which must be the last thing on its line. */
  private leaf(parentColumn: number): Tree {
    const first = this.text.charAt(this.at);
    const isBlockScalar = first === '|' || first === '>';
    const tree = isBlockScalar
      ? this.passed(scanBlockScalar(this.text, this.at, parentColumn))
      : this.flow(false);
    for (let { end } = tree; ; end = this.at) {
      const { lineStart } = this;
      const next = this.skipBlanks();
      if (next >= 0 && this.lineStart === lineStart) unusual();
      if (next <= parentColumn || tree.type !== 'scalar' || tree.style !== 'plain')
        return end === tree.end ? tree : plainBetween(this.text, tree.start, end);
      const lineEnd = plainLineEnd(this.text, this.at, false);
      if (lineEnd === this.at || this.text.slice(end, this.at).includes('#')) unusual();
      this.at = lineEnd;
    }
  }

  private flow(inFlow: boolean): Tree {
    const { text, at: start } = this;
    const close = text[start] === '[' ? ']' : text[start] === '{' ? '}' : undefined;
    const alias = this.name('*');
    if (alias) return { type: 'alias', target: this.anchors.get(alias) ?? unusual(), start, end: this.at };
    if (!close) return this.scalar(inFlow);
    if (++this.depth > MOST_NESTING) unusual();
    const items: Item[] = [];
    const entries: Entry[] = [];
    this.at++;
    while (this.skipBlanks(true) >= 0 && text[this.at] !== close) {
      if (close === ']') items.push({ start: this.at, value: this.flow(true) });
      else {
        const key = this.scalar(true);
        this.skipBlanks(true);
        if (text[this.at++] !== ':') unusual();
        this.skipBlanks(true);
        entries.push(entryOf(key, this.flow(true)));
      }
      this.skipBlanks(true);
      if (text[this.at] === ',') this.at++;
      else if (text[this.at] !== close) unusual();
    }
    if (text[this.at++] !== close) unusual();
    this.depth--;
    const end = this.at;
    return close === ']'
      ? { type: 'list', flow: true, items, start, end }
      : { type: 'map', flow: true, entries, start, end };
  }

  private scalar(inFlow: boolean): Scalar {
    const { text, at: start } = this;
    const first = text.charAt(start);
    if (first === '"' || first === "'") return this.passed(scanQuoted(text, start));
    this.at = plainLineEnd(text, start, inFlow);
    if (
      NOT_PLAIN.includes(first) ||
      (first === '-' && (this.at === start + 1 || text.charCodeAt(start + 1) <= 32))
    )
      unusual();
    return plainBetween(text, start, this.at);
  }

  private passed(scalar: Scalar | undefined): Scalar {
    if (!scalar) unusual();
    for (; this.at < scalar.end; this.at++)
      if (this.text.charCodeAt(this.at) === 10) this.lineStart = this.at + 1;
    return scalar;
  }
}

function entryOf({ start, end, value: name }: Scalar, value: Tree): Entry {
  return { start, name: typeof name === 'object' ? 'null' : String(name), key: { start, end }, value };
}
