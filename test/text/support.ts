import type { Doc } from '../../server/src/model/document';
import { Node } from '../../server/src/model/node';
import { toJson, type Json } from '../../server/src/model/value';
import { readDocs, type ReadOptions } from '../../server/src/text/read';
import type { Random } from '../support/random';
import { dedent } from '../support/workspace';

export function read(text: string, options?: ReadOptions) {
  return readDocs({ path: '/ws/a.yaml', text: dedent(text) }, options);
}

export function rootOf(text: string, options?: ReadOptions) {
  return Node.root(read(text, options)[0]);
}

export function json({ value }: Pick<Doc, 'value'> | Node): any {
  return toJson(value);
}

export function written(node: Node, span = node.span()) {
  return node.file.text.slice(span.start, span.end);
}

export function allNodes(node: Node): Node[] {
  const children = Array.isArray(node.value) ? node.items() : node.entries().map(([, child]) => child);
  return [node, ...children.flatMap(allNodes)];
}

const STRINGS = [
  'a',
  'nginx:1.2',
  '*',
  'yes',
  '80',
  '2027-01-01',
  '',
  'a: b',
  'a #b',
  "it's",
  '"q"',
  'x, y',
  '[z]',
  'two\nlines',
  'a\n  b\n\nc\n',
  ' pad ',
  '😀',
  '-',
  '--flag',
  'a\\b',
  '~',
  '0x1f',
  'some longer words that fold over several lines of text',
];
const KEYS = ['name', 'spec', 'a/b.c', 'on', '1', 'x y', 'k', 'images'];

export function randomJson(random: Random, depth = 3): Json {
  if (depth === 0 || random.chance(0.3)) return random.pick<Json>([...STRINGS, 1, -2.5, true, null]);
  return random.chance(0.4)
    ? random.times(0, 3, () => randomJson(random, depth - 1))
    : randomMap(random, depth, 0);
}

export function randomMap(random: Random, depth = 3, least = 1) {
  return Object.fromEntries(random.some(KEYS, least, 3).map((key) => [key, randomJson(random, depth - 1)]));
}

/** Cuts and inserts at random places. */
export function mangle(random: Random, text: string, pieces: readonly string[]) {
  for (let count = random.between(1, 3); count > 0; count--) {
    const at = random.between(0, text.length);
    text =
      text.slice(0, at) +
      (random.chance(0.7) ? random.pick(pieces) : '') +
      text.slice(at + random.between(0, 3));
  }
  return text;
}

export const YAML_PIECES = [
  ':',
  ': ',
  '- ',
  '\n',
  '\n  ',
  ' ',
  '"',
  "'",
  '[',
  ']',
  '{',
  '}',
  ',',
  ' #',
  '|',
  '>',
  '\t',
  '&a ',
  '*a',
  '\\',
  '?',
  '\r\n',
  'x',
];

/** More rounds with `FUZZ=100`. */
export const ROUNDS = 200 * Number(process.env.FUZZ ?? 1);
