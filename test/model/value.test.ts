import { expect, test } from 'vitest';
import { Unknown } from '../../server/src/model/unknown';
import { MORE_KEYS, sameValue, type Value } from '../../server/src/model/value';

const hole = (reason: string): Unknown => new Unknown(reason, 'template');

test.each<[string, Value, Value, boolean, boolean]>([
  ['keys in another order', { a: 1, b: [2] }, { b: [2], a: 1 }, true, true],
  ['elements in another order', [1, 2], [2, 1], false, false],
  ['a null field and none', { a: { b: null } }, { a: {} }, false, true],
  ['an inherited name', { constructor: null }, {}, false, true],
  ['holes of one origin', [hole('a')], [hole('a')], true, true],
  ['holes of two origins', [hole('a')], [hole('b')], false, false],
  ['an open map and a closed one', { [MORE_KEYS]: hole('a') }, {}, false, false],
])('sameValue: %s', (_, left, right, strictly, whenNullIsAbsent) => {
  expect([sameValue(left, right), sameValue(right, left)]).toEqual([strictly, strictly]);
  expect([sameValue(left, right, true), sameValue(right, left, true)]).toEqual([
    whenNullIsAbsent,
    whenNullIsAbsent,
  ]);
});
