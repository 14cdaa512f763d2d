import { expect, it } from 'vitest';
import { celString } from '../../server/src/expr/cel/quote';
import { concat, textOf } from '../../server/src/model/unknown';

it.each([
  [`it's "a\\b"`, String.raw`'it\'s "a\\b"'`],
  ['a\nb #c', String.raw`'a\u000ab \u0023c'`],
  ['{{ a }} ${B} {% c', String.raw`'\u007b{ a }} $` + String.raw`\u007bB} \u007b% c'`],
  ['^[a-z]{5}$', `'^[a-z]{5}$'`],
])('quotes %j for CEL', (text, literal) => {
  expect(celString(text)).toBe(literal);
});

it("leaves a template's action as it is written", () => {
  const action = textOf({ label: '{{ include "name" . }}', min: 0, max: Infinity });
  expect(celString(concat('"', action), '"')).toBe(String.raw`"\"{{ include "name" . }}"`);
});
