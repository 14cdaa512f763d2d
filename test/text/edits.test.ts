import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { assumedDoc } from '../../server/src/model/document';
import type { Edit } from '../../server/src/model/finding';
import { Node } from '../../server/src/model/node';
import { toJson, withValue, type Json, type Value } from '../../server/src/model/value';
import { applyChanges, resolveEdits } from '../../server/src/text/edits';
import { Random } from '../support/random';
import { allNodes, json, randomJson, randomMap, read, rootOf, ROUNDS } from './support';

function edited(text: string, make: (root: Node) => Edit | Edit[]) {
  const resolved = resolveEdits([make(rootOf(text))].flat());
  return resolved && applyChanges(text, resolved.changes);
}

const set = (at: Node, value: Json): Edit => ({ op: 'set', at, value });
const append = (at: Node, ...values: Json[]): Edit => ({ op: 'append', at, values });
const remove = (at: Node): Edit => ({ op: 'remove', at });

const CASES: [string, string, (root: Node) => Edit | Edit[], string | undefined][] = [
  ['keeps quotes and comments', "a: 'x' # why\n", (r) => set(r.at('a'), 'y'), "a: 'y' # why\n"],
  [
    'quotes what would be misread',
    'a:\n- x\n',
    (r) => append(r.at('a'), '*', 'yes', '80', '2027-01-01'),
    'a:\n- x\n- "*"\n- "yes"\n- "80"\n- "2027-01-01"\n',
  ],
  [
    'shares a new parent',
    'm:\r\n    n: a\r\nz: 1',
    (r) => [set(r.at('m', 'l', 'a'), 1), set(r.at('m', 'l', 'b'), 2)],
    'm:\r\n    n: a\r\n    l:\r\n        a: 1\r\n        b: 2\r\nz: 1',
  ],
  [
    'stays in flow style',
    'a: { b: [x] }\n',
    (r) => [append(r.at('a', 'b'), 'w'), set(r.at('a', 'c'), 'd')],
    'a: { b: [x, w], c: d }\n',
  ],
  [
    'stays JSON',
    '{\n  "a": 1\n}\n',
    (r) => set(r.at('b', 'c'), 'd'),
    '{\n  "a": 1,\n  "b": {\n    "c": "d"\n  }\n}\n',
  ],
  ['leaves an emptied list', 'a: # why\n  - x\nb: 1\n', (r) => remove(r.at('a', 0)), 'a: [] # why\nb: 1\n'],
  ['keeps the dash of a first key', '- a: 1\n  b: 2\n', (r) => remove(r.at(0, 'a')), '- b: 2\n'],
  ['renames', 'a: 1\n', (r) => ({ op: 'rename-key', at: r.at('a'), key: 'b' }), 'b: 1\n'],
  [
    'never renames into a repeat',
    'a: 1\nb: 2\n',
    (r) => ({ op: 'rename-key', at: r.at('a'), key: 'b' }),
    undefined,
  ],
  [
    'wraps a map',
    'a:\n  b: 1\n  c: 2\n',
    (r) => ({ op: 'wrap-in-list', at: r.at('a') }),
    'a:\n  - b: 1\n    c: 2\n',
  ],
  [
    'comments',
    'a:\n  - b\n',
    (r) => ({ op: 'comment', at: r.at('a', 0), text: 'x\ny: 1' }),
    'a:\n  # x\n  # y: 1\n  - b\n',
  ],
  [
    'adds a document',
    'a: 1\n---\nc: 1\n',
    (r) => ({ op: 'add-document', at: r, text: 'b: 1\n' }),
    'a: 1\n---\nb: 1\n---\nc: 1\n',
  ],
  ['removes a document', '# file\na: 1\n---\nc: 1\n', remove, '# file\n---\nc: 1\n'],
  ['refuses an alias', 'a: &x { b: 1 }\nc: *x\n', (r) => set(r.at('c', 'b'), 2), undefined],
  ['refuses a shared anchor', 'a: &x { b: 1 }\nc: *x\n', (r) => set(r.at('a', 'b'), 2), undefined],
  [
    'refuses to orphan what an action prints',
    'a:\n  b: 1\n  {{- include "x" . | nindent 2 }}\n',
    (r) => remove(r.at('a')),
    undefined,
  ],
  ['refuses a hole', 'a: {{ .Values.a }}\n', (r) => set(r.at('a'), 2), undefined],
  [
    'adds outside a branch',
    'a:\n  - x\n  {{- if .b }}\n  - w\n  {{- end }}\n',
    (r) => append(r.at('a'), 'z'),
    'a:\n  - x\n  - z\n  {{- if .b }}\n  - w\n  {{- end }}\n',
  ],
  [
    'adds beside an include',
    'a:\n  {{- include "x" . | nindent 2 }}\n  b: {{ .b }}\n',
    (r) => set(r.at('a', 'c'), 1),
    'a:\n  {{- include "x" . | nindent 2 }}\n  b: {{ .b }}\n  c: 1\n',
  ],
  [
    'adds a document under the same condition',
    '{{- if .a }}\nkind: A\n{{- end }}\n',
    (r) => ({ op: 'add-document', at: r, text: 'kind: B' }),
    '{{- if .a }}\nkind: A\n---\nkind: B\n{{- end }}\n',
  ],
  [
    'edits inside a literal block',
    'a: |\n  b:\n    - x\nc: 1\n',
    (r) => append(r.at('a').embedded()[0].at('b'), 'w'),
    'a: |\n  b:\n    - x\n    - w\nc: 1\n',
  ],
  [
    'refuses quotes inside quotes',
    'a: "b: x"\n',
    (r) => set(r.at('a').embedded()[0].at('b'), '*'),
    undefined,
  ],
  [
    'refuses a document that is in no file',
    'a: 1',
    () => set(Node.root(assumedDoc({ a: 1 }, 'x')).at('a'), 2),
    undefined,
  ],
];

describe('resolveEdits', () => {
  it.each(CASES)('%s', (_, text, make, expected) => expect(edited(text, make)).toBe(expected));

  it('gives the value that the edits describe, in any style', () => {
    const random = new Random(3);
    for (let round = 0; round < ROUNDS * 2; round++) {
      const value = randomMap(random, 4);
      const options = {
        version: '1.1',
        indent: random.pick([2, 4]),
        indentSeq: random.chance(0.5),
        collectionStyle: random.pick(['any', 'any', 'flow'] as const),
      } as const;
      const source = random.chance(0.2)
        ? JSON.stringify(value, null, random.pick([0, 2]))
        : stringify(value, options);
      const commented = /[|>"']/.test(source) ? source : source.replace(/(?<=[:\],}]|\d)\n/g, ' # note\n');
      const text = random.chance(0.3) ? commented.replaceAll('\n', '\r\n') : commented;
      const root = rootOf(text);
      const nodes = random.some(allNodes(root).slice(1), 1, 2);
      const [first, second] = nodes;
      if (second && (first.contains(second) || second.contains(first))) nodes.pop();

      let expected: Value = root.value!;
      const edits = nodes
        .sort((a, b) => b.span('entry').start - a.span('entry').start)
        .map((at): Edit => {
          const fresh = randomJson(random, 2);
          const choices: [Edit, Value | undefined][] = [
            [set(at, fresh), fresh],
            [remove(at), undefined],
          ];
          if (at.isSet) choices.push([{ op: 'wrap-in-list', at }, [at.value!]]);
          if (Array.isArray(at.value)) choices.push([append(at, fresh), [...at.value, fresh]]);
          else if (typeof at.value === 'object')
            choices.push([set(at.at('p', 'q'), fresh), { ...json(at), p: { q: fresh } }]);
          const [edit, result] = random.pick(choices);
          expected = withValue(expected, at.path, result);
          return edit;
        });
      const story = JSON.stringify([text, edits.map((edit: any) => ({ ...edit, at: edit.at.path }))]);
      const resolved = resolveEdits(edits);
      expect(resolved, story).toBeDefined();
      const after = applyChanges(text, resolved!.changes);
      expect(
        read(after).map((doc) => [json(doc), doc.problems]),
        story + JSON.stringify(after),
      ).toEqual([[toJson(expected), []]]);
      if (text.includes('\r')) expect(after).not.toMatch(/[^\r]\n/);
    }
  });
});
