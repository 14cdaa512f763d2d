import type { Json } from '../model/value';
import { plainValue } from './scalars';

/** How a file lays out block collections. */
export interface Indentation {
  readonly step: number;
  /** How far a dash stands to the right of its list's key. */
  readonly dash: number;
}

export const USUAL_INDENTATION: Indentation = { step: 2, dash: 2 };

const UNSAFE_PLAIN = /^[\s\-?:,[\]{}#&*!|>'"%@`=<]|[\s:]$|:\s|\s#|\{\{|[\p{C}\u2028\u2029]/u;
/** Strings to Kubernetes, but dates, times and special numbers to other readers of the same file. */
const TYPED_ELSEWHERE =
  /^(?:\d{4}-\d\d?-\d\d?(?:$|[Tt ])|[-+]?\d[\d_]*(?::[0-5]?\d)+$|[-+]?\.(?:inf|nan)$|\.\.\.)/i;
const FITS_LITERAL_BLOCK = /^\S(?:[^\p{C}\u2028\u2029]|\n)*$/u;

export function isJsonList(value: Json | undefined): value is readonly Json[] {
  return Array.isArray(value);
}

/** Its elements or entries, without their names. Empty for a scalar. */
function childrenOf(value: Json): readonly Json[] {
  return typeof value === 'object' && value !== null ? Object.values(value) : [];
}

export function isBlockValue(value: Json): boolean {
  return childrenOf(value).length > 0;
}

export function doubleQuoted(text: string): string {
  return JSON.stringify(text).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A string as a YAML scalar on one line, quoted if it would be misread. */
export function stringToYaml(text: string, inFlow = false): string {
  const safe = plainValue(text) === text && !UNSAFE_PLAIN.test(text) && !TYPED_ELSEWHERE.test(text);
  return safe && !(inFlow && /[,[\]{}?:]/.test(text)) ? text : doubleQuoted(text);
}

/** On one line. With `asJson`, every string is quoted. */
export function toFlow(value: Json, asJson = false): string {
  if (typeof value === 'string') return asJson ? doubleQuoted(value) : stringToYaml(value, true);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (isJsonList(value)) return `[${value.map((item) => toFlow(item, asJson)).join(', ')}]`;
  const entries = Object.entries(value).map(
    ([key, inner]) => `${toFlow(key, asJson)}: ${toFlow(inner, asJson)}`,
  );
  return entries.length === 0 ? '{}' : `{ ${entries.join(', ')} }`;
}

/** The lines of a value in block style, starting at column 0. */
export function blockLines(value: Json, indentation: Indentation): string[] {
  if (typeof value === 'string') return stringLines(value, indentation);
  if (typeof value !== 'object' || value === null || !isBlockValue(value)) return [toFlow(value)];
  if (isJsonList(value)) {
    return value.flatMap((item) => {
      const [first, ...rest] = blockLines(item, indentation);
      return [`- ${first}`, ...indented(rest, isBlockValue(item) ? 2 : 0)];
    });
  }
  return Object.entries(value).flatMap(([key, inner]) => {
    const [first, ...rest] = linesAfterKey(inner, indentation);
    return [`${stringToYaml(key)}:${first}`, ...rest];
  });
}

/** What follows the colon of a key at column 0: the rest of that line, then the lines below. */
export function linesAfterKey(value: Json, indentation: Indentation): string[] {
  const lines = blockLines(value, indentation);
  if (!isBlockValue(value)) return lines.with(0, ` ${lines[0]}`);
  return ['', ...indented(lines, isJsonList(value) ? indentation.dash : indentation.step)];
}

export function indented(lines: readonly string[], by: number): string[] {
  return lines.map((line) => line && ' '.repeat(by) + line);
}

function stringLines(text: string, { step }: Indentation): string[] {
  const body = text.replace(/\n$/, '');
  if (!body.includes('\n') || /\s$/.test(body) || !FITS_LITERAL_BLOCK.test(body)) return [stringToYaml(text)];
  return [body === text ? '|-' : '|', ...indented(body.split('\n'), step)];
}

/** A new document, ending in a line break and without `---`. */
export function toYaml(value: Json): string {
  return `${blockLines(value, USUAL_INDENTATION).join('\n')}\n`;
}
