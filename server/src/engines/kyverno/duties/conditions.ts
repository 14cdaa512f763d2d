import {
  allOf,
  anyOf,
  constant,
  either,
  FALSE,
  negate,
  opaque,
  TRUE,
  within,
  type Field,
  type Formula,
} from '../../../expr/sets/formula';
import { wildcard, type Language } from '../../../expr/sets/language';
import { hasWildcard } from '../../../expr/wildcard';
import { unique } from '../../../model/collections';
import type { Node } from '../../../model/node';
import { display, isUnknown } from '../../../model/unknown';
import { isList, toJson } from '../../../model/value';
import type { Side } from '../../duties/duty';
import { KIND, NAME, NAMESPACE, OPERATION, USER } from '../../duties/fields';
import { hasEntry } from '../../duties/selectors';
import { fingerprint, templated } from '../../duties/texts';

/** The requests on which conditions are true, and those on which they end in an error. */
export interface Outcomes {
  readonly holds: Formula;
  readonly fails: Formula;
}

const FIELDS: Readonly<Record<string, Field>> = {
  operation: OPERATION,
  namespace: NAMESPACE,
  'object.metadata.namespace': NAMESPACE,
  'object.metadata.name': NAME,
  'object.kind': KIND,
  'userInfo.username': USER,
};
const LOOKUP = /^\{\{\s*request\.([\w.]+?)(?:\."([^"]+)")?\s*(?:\|\|\s*'([^']*)'\s*)?\}\}$/;
const ENTRY = /^object\.metadata\.(label|annotation)s(?:\.(\w+))?$/;

/** An exception's `conditions`, or a rule's `preconditions`. */
export function conditionSets(node: Node, side: Side): Outcomes {
  if (isUnknown(node.value)) return { holds: templated(node), fails: FALSE };
  const [any = [], all = []] = [node.at('any'), isList(node.value) ? node : node.at('all')].map((list) =>
    list.items().map((item) => outcomesOf(item, side)),
  );
  const ofAny = inOrder(any, true);
  const ofAll = inOrder(all, false);
  const passesAny = any.length > 0 ? ofAny.holds : TRUE;
  return { holds: allOf(passesAny, ofAll.holds), fails: anyOf(ofAny.fails, allOf(passesAny, ofAll.fails)) };
}

/** Kyverno stops at the first condition that decides, so only an error before it counts. */
function inOrder(conditions: readonly Outcomes[], decisive: boolean): Outcomes {
  return conditions.reduceRight(
    (later, { holds, fails }) => ({
      holds: allOf(negate(fails), decisive ? anyOf(holds, later.holds) : allOf(holds, later.holds)),
      fails: anyOf(fails, allOf(decisive ? negate(holds) : holds, later.fails)),
    }),
    { holds: constant(!decisive), fails: FALSE },
  );
}

function outcomesOf(condition: Node, side: Side): Outcomes {
  const [key, operator] = [condition.at('key'), condition.at('operator').string ?? ''];
  const written = condition.at('value');
  const isSetTest = /^(Any|All)(Not)?In$/.test(operator);
  const values = (isSetTest && isList(written.value) ? written.items() : [written]).map(
    ({ string }) => string,
  );
  const [, path = '', quoted, fallback] = LOOKUP.exec(key.string ?? '') ?? [];
  const subject = subjectAt(path, quoted, side);
  const missing = subject && negate(subject(wildcard('*')));
  const fails = missing ? allOf(missing, constant(fallback === undefined)) : mayFail(key);
  // Kyverno reads other texts as numbers, durations, quantities, ranges or JSON.
  const isPlain = (value: string | undefined): value is string =>
    value !== undefined && /^[A-Za-z*?][\w*?./:@-]*$/.test(value);
  if (
    !subject ||
    !missing ||
    !values.every(isPlain) ||
    hasWildcard(fallback ?? '') ||
    !(isSetTest || /^(Not)?Equals$/.test(operator))
  ) {
    const members =
      isSetTest && isList(written.value) ? written.items().map(({ value }) => fingerprint(value)) : [];
    const operand = members.length > 0 ? unique(members).sort() : (written.value ?? null);
    const text = fingerprint([
      key.value ?? null,
      condition.at('operator').value ?? null,
      members.length > 0,
      operand,
    ]).replace(/(?<=\{\{)\s+|\s+(?=\}\})/g, '');
    return {
      holds: opaque(
        text,
        `${display(key.text ?? '')} ${operator} ${JSON.stringify(toJson(written.value))} holds`,
      ),
      fails,
    };
  }
  const matches = either(
    missing,
    constant(values.some((value) => wildcard(value).has(fallback ?? '') === true)),
    anyOf(...values.map((value) => subject(wildcard(value)))),
  );
  return { holds: operator.includes('Not') ? negate(matches) : matches, fails };
}

function subjectAt(
  path: string,
  quoted: string | undefined,
  side: Side,
): ((language: Language) => Formula) | undefined {
  const field = Object.hasOwn(FIELDS, path) && quoted === undefined ? FIELDS[path] : undefined;
  if (field) return (language) => (language.key === '**' ? TRUE : within(field, language));
  const [, map, bare] = ENTRY.exec(path) ?? [];
  const key = bare ?? quoted;
  if (!map || key === undefined || (bare && quoted)) return undefined;
  return (language) => hasEntry(map === 'label' ? 'label' : 'annotation', key, language, side);
}

/** A projection, a filter or a default keeps a missing key from being an error. */
function mayFail({ string: key }: Node): Formula {
  return key?.includes('{{') && !/\|\||\[[*?\]]/.test(key)
    ? opaque(`fails ${key.replace(/\s/g, '')}`, `${key} finds no such key`)
    : FALSE;
}
