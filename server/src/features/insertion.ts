import type { SourceFile, Span } from '../model/document';
import type { Cursor } from '../text/cursor';
import { columnOf } from '../text/layout';
import type { SchemaInfo } from '../text/schema';
import { doubleQuoted, stringToYaml } from '../text/write';
import type { Completion } from './provider';

interface Insertion {
  readonly span: Span;
  /** Later lines carry their whole indentation. */
  readonly text: string;
}

/** A completion, with the text that it puts in the file. */
export interface Proposal extends Omit<Completion, 'insert' | 'replaces'>, Insertion {
  readonly part: 'key' | 'value';
}

interface Spot {
  readonly source: SourceFile;
  readonly offset: number;
  readonly cursor: Cursor;
  readonly part: 'key' | 'value';
  /** What the key's value will be. */
  readonly keySchema: SchemaInfo | undefined;
}

/** The text that makes a completion valid YAML or JSON where it lands. */
export function insertionOf({ label, insert, replaces }: Completion, spot: Spot): Insertion {
  const { source, offset, cursor, part } = spot;
  if (replaces !== undefined)
    return { span: { start: offset - replaces, end: offset }, text: insert ?? label };
  const { replace: span, quote, closed, hasColon } = cursor;
  const gap = /[:-]/.test(source.text.charAt(span.start - 1)) ? ' ' : '';
  if (insert !== undefined) return { span, text: gap + insert };
  const word = quote ? inQuotes(label, quote) + (closed ? '' : quote) : gap + scalar(label, spot);
  return { span, text: part === 'key' && !hasColon && !closed ? word + afterKey(spot) : word };
}

function inQuotes(text: string, quote: string): string {
  return quote === '"' ? doubleQuoted(text).slice(1, -1) : text.replaceAll("'", "''");
}

function scalar(text: string, { source, cursor }: Spot): string {
  return source.path.endsWith('.json') ? doubleQuoted(text) : stringToYaml(text, cursor.inFlow);
}

/** A list gets its dash at once, since a map written in its place is a common mistake. */
function afterKey({ source: { text }, cursor, keySchema }: Spot): string {
  const [type, other] = keySchema?.types ?? [];
  if (cursor.inFlow || other !== undefined || (type !== 'array' && type !== 'object')) return ': ';
  const indent = ' '.repeat(columnOf(text, cursor.replace.start) + 2);
  return `:${text.includes('\r\n') ? '\r\n' : '\n'}${indent}${type === 'array' ? '- ' : ''}`;
}
