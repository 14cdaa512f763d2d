import { declarationsIn } from '../../../server/src/cel-policy/dialect';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { DIALECTS } from '../../../server/src/engines/kyverno/read/cel/environment';
import { descendants } from '../../../server/src/expr/cel/ast';
import { compileCel, runProgram } from '../../../server/src/expr/cel/program';
import { fromValue, isError, toValue } from '../../../server/src/expr/cel/values';
import { SUFFIX } from '../../../server/src/kubernetes/requests/names';
import { concat, isUnknown, Unknown } from '../../../server/src/model/unknown';
import { MORE_KEYS } from '../../../server/src/model/value';
import { COMPILING, REFUSED } from '../../conformance/cel/expressions';

type Dialect = keyof typeof DIALECTS;

const compile = (source: string, result?: string, dialect: Dialect = 'validating') =>
  compileCel(source, declarationsIn(DIALECTS[dialect], new Map()), result);

function run(source: string, object: any = {}) {
  return runProgram(compile(source, undefined, 'other'), {
    lookUp: (name) => (name === 'object' ? fromValue(object) : undefined),
  });
}

it.each(COMPILING)('compiles %s', (source) => expect(compile(source, 'bool').errors).toEqual([]));
it.each(REFUSED)('refuses %s', (source) => expect(compile(source, 'bool').errors).not.toEqual([]));

it.each<[string, Dialect]>([
  ['[1].existsOne(x, x == 1)', 'validating'],
  ['cel.bind(x, true, x)', 'legacy'],
])('gives no verdict on %s, which Kyverno 1.17 lacks', (source, dialect) =>
  expect(compile(source, 'bool', dialect).unknownReason).toBeDefined(),
);

it('gives each part its exact text', () => {
  const source = "(a || b).c(('😀')) + Object.x{?d: e.?f}";
  expect(descendants(compile(source).ast!).map(({ start, end }) => source.slice(start, end))).toEqual([
    source,
    "(a || b).c(('😀'))",
    'Object.x{?d: e.?f}',
    'a || b',
    "'😀'",
    'd',
    'e.?f',
    'a',
    'b',
    'e',
  ]);
});

it('evaluates object literals', () => {
  const result = run(
    "[JSONPatch{op: 'add', value: Object.metadata{namespace: object.n, ?name: object.?x}}]",
    { n: 'a' },
  );
  expect(toValue(result as any)).toEqual([{ op: 'add', value: { namespace: 'a' } }]);
});

it('stops at the cost limit', () => {
  expect(run('lists.range(1000).all(a, lists.range(1000).all(b, a + b >= 0))')).toMatchObject({
    cause: 'limit',
  });
});

it('never contradicts a way that the holes can be filled', () => {
  const hole = new Unknown('a hole', 'template');
  const holed = { a: hole, list: [1, hole.asItems], map: { k: 1, [MORE_KEYS]: hole } };
  const atoms = fc.constantFrom(
    'object.a == 1',
    'has(object.a)',
    'object.?a.orValue(1) == 1',
    'object.none == 1',
    '1 in object.list',
    '2 in object.list',
    'object.list.all(x, x < 2)',
    'object.list.exists(x, x == 1)',
    'object.list.exists_one(x, x > 0)',
    'size(object.list) == 1',
    'object.list.filter(x, x > 1) == []',
    "'j' in object.map",
    'object.map.all(k, v, v == 1)',
    "object.map == {'k': 1}",
    'object.map.k == 1',
  );
  const expressions = fc
    .tuple(atoms, fc.constantFrom('&&', '||', '==', '&& !'), atoms)
    .map(([a, operator, b]) => `(${a}) ${operator} (${b})`);
  const number = fc.integer({ min: 0, max: 2 });
  fc.assert(
    fc.property(
      expressions,
      fc.record({ a: number }, { requiredKeys: [] }),
      fc.array(number, { maxLength: 2 }),
      fc.record({ j: number }, { requiredKeys: [] }),
      (source, top, items, keys) => {
        const [partial, real] = [
          run(source, holed),
          run(source, { ...top, list: [1, ...items], map: { k: 1, ...keys } }),
        ];
        return isUnknown(partial) || (isError(partial) ? isError(real) : partial === real);
      },
    ),
    { seed: 1, numRuns: 1500 },
  );
});

it.each([
  ['(?s)^web-.....$', true],
  ['(?s)^web-.*$', true],
  ['(?s)^web-....$', false],
  ['(?s)^web[.].*$', false],
  ['(?s)^web\\\\..*$', false],
  ['(?s)^web-b....$', 'unknown'],
  ['(?i)^WEB-.*$', 'unknown'],
])('matches %s against every generated name', (pattern, expected) => {
  const name = concat('web-', SUFFIX);
  const result = run(`object.name.matches('${pattern}')`, { name });
  expect(isUnknown(result) ? 'unknown' : result).toBe(expected);
});

it('never throws', () => {
  const pieces = fc.constantFrom(
    ..."object . ? [ ] { } ( ) , : 'a' 1 - ! + in == all x has size Object null \" \\ 1u b'a' matches".split(
      ' ',
    ),
  );
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 9 }), (parts) => run(parts.join(' ')) !== undefined),
    { seed: 1, numRuns: 3000 },
  );
  for (const source of [
    '('.repeat(1400) + '1' + ')'.repeat(1400),
    '!'.repeat(2900) + 'true',
    '1' + '+1'.repeat(1400),
    '1' + '+1'.repeat(9000),
  ])
    expect(isError(run(source))).toBe(false);
});
