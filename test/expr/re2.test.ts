import { expect, it } from 'vitest';
import { compileGoRegex, type GoRegex } from '../../server/src/expr/re2';

const regex = (pattern: string) => compileGoRegex(pattern) as GoRegex;

it('reads Go syntax and refuses what Go refuses', () => {
  expect(regex('(?i)^NG[[:alpha:]]+').test('nginx:1')).toBe(true);
  expect(regex('^(a+)+$').test(`${'a'.repeat(100)}!`)).toBe(false);
  expect(compileGoRegex('a(?=b)')).toHaveProperty('error');
});

it('finds and replaces as Go does', () => {
  expect(regex('a*').findAll('baaac')).toEqual(['', 'aaa', '']);
  expect(regex('\\d').findAll('1 2 3', 2)).toEqual(['1', '2']);
  expect(regex('(a)(?P<n>b)').replaceAll('ab', '${1}x $1x $n $$')).toBe('ax  b $');
  expect(regex('(a)').replaceAll('ab', '$1', true)).toBe('$1b');
});
