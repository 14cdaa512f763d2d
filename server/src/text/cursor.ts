import { docWithValue, type Doc, type SourceFile, type Span } from '../model/document';
import { Node } from '../model/node';
import { display, isUnknown } from '../model/unknown';
import { child, isList, isMap, withValue, type Path, type Value } from '../model/value';
import { chunkAt } from './chunks';
import { wordAt, type Word } from './cursor-line';
import { columnOf, indentOf, leadOf, lineEnd, lineStart } from './layout';
import { nodeAt } from './node-at';
import { readDocs, type ReadOptions } from './read';

export { nodeAt } from './node-at';

export interface Cursor {
  /** The document, repaired so that it can be read. Its spans are not those of the file. */
  readonly root: Node;
  /** For a key, the map that it belongs to. For a value, its place. A list element counts as a value. */
  readonly node: Node;
  readonly expects: 'key' | 'value';
  /** What is typed before the cursor, without a quote. */
  readonly prefix: string;
  /** The whole word in the file, inside any quotes. */
  readonly replace: Span;
  readonly quote: '"' | "'" | undefined;
  /** Whether the closing quote is there. */
  readonly closed: boolean;
  readonly inFlow: boolean;
  /** Whether the key being typed has its colon already. */
  readonly hasColon: boolean;
  /** For a value: the string as far as it is written, and the cursor in it. */
  readonly string?: { readonly text: string; readonly offset: number };
}

const MARK = '\uFDE0';

/** What is being typed at `offset`, however broken the text. Undefined in a comment or a template action. */
export function cursorAt(file: SourceFile, offset: number, options: ReadOptions = {}): Cursor | undefined {
  const chunk = chunkAt(file, offset);
  if (!chunk || offset > chunk.start + chunk.text.length) return undefined;
  const { text, start: base } = chunk;
  const at = offset - base;
  const read = (repaired: string): Doc[] =>
    readDocs({ path: file.path, text: repaired }, { chart: options.chart });
  const word = wordAt(text, at);
  if (word === 'comment' || word === 'action') return undefined;

  const inLongString = word === 'block-scalar' || (!word.afterColon && !word.hasColon && !word.brackets);
  const long = inLongString ? inMultilineString(read, text, at, word === 'block-scalar') : undefined;
  if (long) return { ...long, replace: { start: base + long.replace.start, end: base + long.replace.end } };
  if (word === 'block-scalar') return undefined;

  const expects = expectation(text, word);
  for (const repaired of repairs(text, word, expects)) {
    const found = findMark(read(repaired));
    if (!found) continue;
    const typed = text.slice(word.start, word.end);
    const prefix = text.slice(word.start, at);
    const string = { text: unquoted(typed, word), offset: unquoted(prefix, word).length };
    const isKey = found.path.at(-1) === MARK;
    const value = withValue(found.doc.value, found.path, isKey ? undefined : string.text || null);
    const root = Node.root(docWithValue(found.doc, value));
    const { quote, closed, hasColon } = word;
    const replace = { start: base + word.start, end: base + word.end };
    return {
      root,
      node: root.at(...(isKey ? found.path.slice(0, -1) : found.path)),
      expects: isKey ? 'key' : 'value',
      prefix,
      replace,
      quote,
      closed,
      hasColon,
      inFlow: word.brackets !== '',
      string: isKey ? undefined : string,
    };
  }
  return undefined;
}

function expectation(
  text: string,
  { brackets, afterColon, hasColon, start, quote }: Word,
): Cursor['expects'] {
  if (afterColon) return 'value';
  if (hasColon) return 'key';
  if (brackets) return brackets.endsWith('{') ? 'key' : 'value';
  if (
    !leadOf(text, start - (quote ? 1 : 0))
      .trimEnd()
      .endsWith('-')
  )
    return 'key';
  // Keys below the dash show that the element is a map.
  const next = /\n( *)[^\s#{-]/y;
  next.lastIndex = text.indexOf('\n', start);
  return next.exec(text)?.[1]?.length === columnOf(text, start) ? 'key' : 'value';
}

/** Texts with a mark in place of the word, each giving up more of what surrounds it. */
function* repairs(text: string, word: Word, expects: Cursor['expects']): Iterable<string> {
  const start = word.start - (word.quote ? 1 : 0);
  const end = word.end + Number(word.closed);
  const space = /[:-]/.test(text.charAt(start - 1)) ? ' ' : '';
  const mark = `${space}"${MARK}"`;
  const entry = expects === 'key' ? `${mark}: ` : mark;
  const closers = [...word.brackets]
    .reverse()
    .map((bracket) => (bracket === '[' ? ']' : '}'))
    .join('');
  const [before, after] = [text.slice(0, start), text.slice(end)];
  const nextLines = text.slice(lineEnd(text, end));
  if (word.hasColon && expects === 'key') yield before + mark + after;
  else yield before + entry + after;
  if (word.brackets) {
    yield `${before}${entry},${after}`;
    yield `${before},${entry}${after}`;
    yield before + entry + closers + nextLines;
  }
  yield `${before}${entry}${closers}\n${identityLines(nextLines)}`;
  if (!word.brackets)
    yield `${ancestorLines(text, start)}${leadOf(text, start)}${entry}\n${identityLines(text)}`;
}

function identityLines(text: string): string {
  return (text.match(/^(?:apiVersion|kind): .*$/gm) ?? []).join('\n');
}

/** Only the lines that lead to `offset` by their indentation, for a document that is broken above it. */
function ancestorLines(text: string, offset: number): string {
  const depthOf = (line: string): number => indentOf(line) + (/^ *-(?: |$)/.test(line) ? 1 : 0);
  let depth = depthOf(`${leadOf(text, offset)}x`);
  let kept = '';
  for (const line of text.slice(0, lineStart(text, offset)).split(/\r?\n/).reverse()) {
    if (/^\s*(?:#|\{[{%]|$)/.test(line) || depthOf(line) >= depth) continue;
    const [head = ''] = /^[ -]*(?:[^:]*:(?=\s|$))?/.exec(line) ?? [];
    kept = `${head}\n${kept}`;
    depth = depthOf(line);
  }
  return kept;
}

function findMark(docs: readonly Doc[]): { doc: Doc; path: Path } | undefined {
  for (const doc of docs.flatMap((each) => [each, ...each.variants])) {
    const path = pathOfMark(doc.value);
    if (path) return { doc, path };
  }
  return undefined;
}

function pathOfMark(value: Value | undefined): Path | undefined {
  if (value === MARK) return [];
  for (const step of isList(value) ? value.keys() : isMap(value) ? Object.keys(value) : []) {
    const path = step === MARK ? [] : pathOfMark(child(value, step));
    if (path) return [step, ...path];
  }
  return undefined;
}

function unquoted(text: string, { quote }: Word): string {
  return quote === '"' ? text.replace(/\\(["\\])/g, '$1') : quote ? text.replaceAll("''", "'") : text;
}

/** In a block scalar, or on a later line of any other string. */
function inMultilineString(
  read: (text: string) => Doc[],
  text: string,
  at: number,
  isBlock: boolean,
): Cursor | undefined {
  const found = nodeAt(read(text.slice(0, at) + MARK + text.slice(at)), at);
  const value = found?.part === 'value' ? found.node.text : undefined;
  if (!found || value === undefined) return undefined;
  const marked = isUnknown(value) ? display(value) : value;
  const offset = marked.indexOf(MARK);
  const { node } = found;
  // A bare word alone under a key is a key being typed.
  if (offset < 0 || (!isBlock && node.span().start >= lineStart(text, at))) return undefined;
  const string = { text: marked.replace(MARK, ''), offset };
  const root = Node.root(docWithValue(node.doc, withValue(node.doc.value, node.path, string.text)));
  const prefix = /[\w-]*$/.exec(leadOf(text, at))?.[0] ?? '';
  const replace = { start: at - prefix.length, end: at + text.slice(at).search(/[^\w-]|$/) };
  const style = { quote: undefined, closed: false, inFlow: false, hasColon: false };
  return { root, node: root.at(...node.path), expects: 'value', prefix, replace, string, ...style };
}
