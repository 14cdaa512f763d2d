import { POD_OWNERS } from '../kubernetes/requests/kinds';
import { unique } from '../model/collections';
import { atFirstUse } from '../model/memo';
import { apiVersionOf } from '../model/resource';
import { lineEnd, lineStart } from '../text/layout';
import type { Proposal } from './insertion';
import { linesBeside, topLineAt } from './document-start';
import type { FileContext } from './provider';
import { LIBRARY } from './snippets/library';

const KEYS = ['apiVersion', 'kind'] as const;
type Type = Readonly<Record<(typeof KEYS)[number], string>>;

/** Kubernetes' own are listed so that `v1` and `Pod` find themselves, and not a longer name that holds their letters. */
const types = atFirstUse((): readonly Type[] => [
  ...LIBRARY.filter(({ isObject }) => isObject).map(({ body }) => ({
    apiVersion: valueIn(body.split('\n'), 'apiVersion') ?? '',
    kind: valueIn(body.split('\n'), 'kind') ?? '',
  })),
  ...POD_OWNERS.map((owner) => ({ apiVersion: apiVersionOf(owner), kind: owner.kind })),
  { apiVersion: 'v1', kind: 'Service' },
]);

/** `apiVersion` and `kind` in a document that has nothing else yet, where no schema applies. */
export function typeKeysAt({ file: { source } }: FileContext, offset: number): Proposal[] {
  const line = topLineAt(source, offset);
  if (!line?.others.every((other) => /^(apiVersion|kind):/.test(other))) return [];
  return KEYS.filter((key) => valueIn(line.others, key) === undefined).map((key) => ({
    label: key,
    part: 'key',
    span: line.span,
    text: `${key}: `,
  }));
}

/** Their values, only while nothing is typed: every Kubernetes file has these keys, and most are not ours. */
export function typeValuesAt({ file: { source } }: FileContext, offset: number): Proposal[] {
  const line = source.text.slice(lineStart(source.text, offset), lineEnd(source.text, offset));
  const key = KEYS.find((each) => line === `${each}: `);
  const others = key && offset === lineEnd(source.text, offset) ? linesBeside(source, offset) : undefined;
  if (!key || !others) return [];
  const otherKey = key === 'kind' ? 'apiVersion' : 'kind';
  const given = valueIn(others, otherKey);
  const fitting = types().filter((type) => !given || groupOf(type[otherKey]) === groupOf(given));
  return unique(fitting.map((type) => type[key])).map((label) => ({
    label,
    detail: unique(fitting.filter((type) => type[key] === label).map((type) => type[otherKey])).join(', '),
    part: 'value',
    span: { start: offset, end: offset },
    text: label,
  }));
}

/** A kind, and the core group's `v1`, stay as they are. */
function groupOf(value: string): string {
  return value.replace(/\/.*/, '');
}

function valueIn(lines: readonly string[], key: string): string | undefined {
  const line = lines.find((each) => each.startsWith(`${key}:`));
  return line?.slice(key.length + 1).replace(/#.*|["'\s]/g, '');
}
