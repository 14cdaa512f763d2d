import { describe, expect, it } from 'vitest';
import { formatPath } from '../../server/src/model/value';
import { cursorAt, nodeAt } from '../../server/src/text/cursor';
import { Random } from '../support/random';
import { mangle, read, ROUNDS, YAML_PIECES } from './support';

function cursor(marked: string) {
  return cursorAt({ path: '/ws/a.yaml', text: marked.replace('$0', '') }, marked.indexOf('$0'));
}

describe('cursorAt', () => {
  it.each([
    ['spec:\n  podSec$0\n  match: {}\n', 'key spec podSec'],
    ['spec:\n  pod$0Sec\n', 'key spec pod'],
    ['spec:\n  a: 1\n  $0\nb: 1\n', 'key spec '],
    ['spec:\r\n  a: 1\r\n$0', 'key  '],
    ['spec:\n  a$0b: 1\n', 'key spec a'],
    ['spec:\n  a: $0\n', 'value spec.a '],
    ['spec:\n  a:$0\n', 'value spec.a '],
    ['spec:\n  a: Host P$0 # why\n', 'value spec.a Host P'],
    ['l:\n  - a\n  - $0\n', 'value l[1] '],
    ['l:\n  - na$0\n    b: 1\n', 'key l[0] na'],
    ['l:\n- a: 1\n  $0\n- b: 1\n', 'key l[0] '],
    ['a: "ngi$0\nb: "x"\n', 'value a ngi'],
    ['a: [x, $0]\n', 'value a[1] '],
    ['a: [x, b$0\nc: 1\n', 'value a[1] b'],
    ['a: { b: 1, c$0 }\n', 'key a c'],
    ['{\n  "a": {\n    "b$0"\n    "c": 1\n  }\n}', 'key a b'],
    ['{ "a": { "b": "$0" } }', 'value a.b '],
    ['a: |\n  x\n  y$0z\nb: 1\n', 'value a y'],
    ['m:\n  a: |\n    x\n  $0\n', 'key m '],
    ['a: 1\n---\nb:\n  $0\n', 'key b '],
    ['x: "open\nbad\nl:\n  - a: 1\n    b:\n      c$0\n', 'key l[0].b c'],
    ['m:\n  {{- if .a }}\n  a: {{ .x }}\n  {{- else }}\n  b$0\n  {{- end }}\n', 'key m b'],
    ['a: 1 # b$0\n', undefined],
    ['a: {{ .Val$0 }}\n', undefined],
  ])('%j', (text, expected) => {
    const found = cursor(text);
    expect(found && `${found.expects} ${formatPath(found.node.path)} ${found.prefix}`).toBe(expected);
  });

  it('keeps the rest of the document, and tells how the word is quoted', () => {
    const found = cursor('l:\n  - v: "a$0b"\n    c: d\nkind: K\n')!;
    expect(found).toMatchObject({
      quote: '"',
      closed: true,
      replace: { start: 11, end: 13 },
      string: { text: 'ab', offset: 1 },
    });
    expect([found.root.at('kind').value, found.node.parent?.at('c').value]).toEqual(['K', 'd']);
  });

  it('never throws, and replaces only around the cursor', () => {
    const random = new Random(4);
    const sample =
      'kind: A\nspec:\n  l:\n    - a: "x"\n      b: [c, { d: e }]\n  {{- if .a }}\n  s: |\n    t {{ .b }}\n  {{- end }}\n';
    for (let round = 0; round < ROUNDS; round++) {
      const text = mangle(random, sample, YAML_PIECES);
      const offset = random.between(0, text.length);
      const { start, end } = cursorAt({ path: 'a', text }, offset)?.replace ?? { start: offset, end: offset };
      expect(start <= offset && offset <= end, JSON.stringify([text, offset])).toBe(true);
    }
  });
});

describe('nodeAt', () => {
  const text = 'a:\n  - key: "x\\ty"\n{{ if .c }}\nb: { c: 1 }\n{{ end }}\n';
  it.each([
    ['ey:', 'a[0].key', { part: 'key' }],
    ['y"', 'a[0].key', { part: 'value', offsetInString: 2 }],
    ['c: 1', 'b.c', { part: 'key' }],
  ])('finds %s', (before, path, expected) => {
    const found = nodeAt(read(text), text.indexOf(before))!;
    expect(formatPath(found.node.path)).toBe(path);
    expect(found).toMatchObject(expected);
  });
});
