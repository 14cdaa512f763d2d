// Which values are secret is decided here alone, by their place in an object.
import type { Doc, Span } from './document';
import { perKey, perObject } from './memo';
import type { Node } from './node';
import { isUnknown, Unknown } from './unknown';
import { get, isList, isMap, type Path, type Value } from './value';

/** Stands in output for a secret value. */
export const SECRET = '<secret>';
/** Stands for it in a Secret's `data`, so that a policy can still decode it. */
export const ENCODED_SECRET = btoa(SECRET);

/** kubectl keeps a copy of the whole object there. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
/** Also as a chart's values name it, and as a Kyverno patch adds it. */
const ENV = /^(\+\()?(env|extraEnvs?|extraEnvVars)\)?$/;
const ENV_VALUE = /^(\+\()?value\)?$/;
const SECRET_DATA = /^(\+\()?(data|stringData)\)?$/;
const CODE_KEYS = ['expression', 'patchesJson6902'];
/** What a policy asks of a value is no secret, and a diff must see it. */
const CONDITIONS = new Set(['validate', 'match', 'exclude', 'preconditions']);
const ONLY_CONDITIONS = /(ValidatingPolicy|PolicyException)$/;

/** In a patch or an expression that is written as text: an `env` entry's value, or one that a pointer leads to. */
const VALUE_IN_CODE =
  /((?:\bname["']?\s*:\s*[^\s,]+|\/(?:env\/\d+\/value|(?:stringData|data)\/)[^\s,]*)[\s,]+["']?value["']?\s*:\s*(?:dyn\()?)("(?:\\.|[^"\\])*"|'[^']*'|(?<=\s)[^\s,{[\]}][^\n,}]*)/g;
/** The map of a Secret's data in a CEL expression. */
const DATA_IN_CODE = /\b(?:stringData|data)["']?\s*:\s*[\w.(]*\{[^{}]*\}/g;

type Replace = (value: Value, path: Path) => Value;

/** A copy with a placeholder for each secret value, or the very same value if it holds none. */
export function concealed(value: Value): Value {
  return mapSecrets(value, [], placeholderFor);
}

/** The known secret values, for text that another program has made of them. */
export function secretsIn(value: Value): string[] {
  const found: string[] = [];
  mapSecrets(value, [], (secret) => {
    if (typeof secret === 'string' || typeof secret === 'number') found.push(String(secret));
    return secret;
  });
  return found;
}

/** `concealed` for one place in a document. */
export function concealedValueOf({ doc, path }: Node): Value | undefined {
  return get(concealedDoc(doc), ...path);
}

const concealedDoc = perObject((doc: Doc) => concealed(doc.value));

/** For an object that a policy fetches, whose secrets could otherwise reach any other object's messages. */
export function withSecretsUnknown(value: Value, reason: string): Value {
  return mapSecrets(value, [], () => new Unknown(reason, 'outside', { standsFor: 'string' }));
}

/** The same as `concealed`, for a value that is written to `field` of some object, whose steps into lists are not strings. */
export function concealedAt(field: readonly unknown[], value: Value): Value {
  const path = field.map((step) => (typeof step === 'string' ? step : 0));
  const isData = SECRET_DATA.test(String(path[0]));
  const isEnvValue = ENV.test(String(path.at(-3))) && ENV_VALUE.test(String(path.at(-1)));
  return isData || isEnvValue
    ? mapLeaves(value, [], placeholderFor)
    : mapSecrets(value, path, placeholderFor);
}

/** Whether some of this text of a file is a secret value, or may be where it could not be parsed. */
export function touchesSecret(docs: readonly Doc[], { start, end }: Span): boolean {
  return docs.some((doc) => secretSpans(doc).some((span) => span.start < end && start < span.end));
}

const secretSpans = perObject((doc: Doc): Span[] => {
  const spans = doc.variants.flatMap(secretSpans);
  mapSecrets(doc.writtenValue ?? doc.value, [], (value, path) => {
    spans.push(doc.span(path, 'value'));
    return value;
  });
  const { text } = doc.file;
  const isRisky = doc.problems.length > 0 && /\bSecret\b|\benv["']?:|\bliterals["']?:/.test(text);
  return isRisky ? [...spans, ...doc.problems.map(({ span }) => ({ ...span, end: span.end + 1 }))] : spans;
});

function placeholderFor(value: Value, path: Path): Value {
  if (isUnknown(value)) {
    // A hole's shape holds the text around it, and its reason can quote a default.
    const reason = /["'`]|:?[=-]\w.*\}/.test(value.reason)
      ? 'a secret value is filled in later'
      : value.reason;
    if (!value.shape && reason === value.reason) return value;
    return new Unknown(reason, value.cause, { standsFor: value.standsFor });
  }
  if (typeof value === 'string' && isCode(path)) return concealedCode(value);
  return path.length === 2 && path[0] === 'data' ? ENCODED_SECRET : SECRET;
}

function isCode(path: Path): boolean {
  return path[0] === 'spec' && CODE_KEYS.includes(String(path.at(-1)));
}

function concealedCode(code: string): string {
  if (!/\b(env|Secret|stringData)\b|\/data\//.test(code)) return code;
  return code
    .replace(VALUE_IN_CODE, `$1"${SECRET}"`)
    .replace(DATA_IN_CODE, (map) =>
      map.replace(/(?<=["'\w]\s*:\s*(?:dyn\()?)("(?:\\.|[^"\\])*"|'[^']*')/g, `"${SECRET}"`),
    );
}

function mapSecrets(value: Value, path: Path, replace: Replace): Value {
  if (!mayHoldSecret(value)) return value;
  if (isMap(value) && typeof value.kind === 'string' && ONLY_CONDITIONS.test(value.kind)) return value;
  return mapChildren(value, path, (inner, place) => {
    if (isSecretIn(value, place)) return mapLeaves(inner, place, replace);
    const isCondition = place.at(-3) === 'rules' && CONDITIONS.has(String(place.at(-1)));
    return isCondition ? inner : mapSecrets(inner, place, replace);
  });
}

/** Every request passes through here, and few have any key under which a secret can stand. */
function mayHoldSecret(value: Value | undefined): boolean {
  if (typeof value !== 'object') return false;
  if (isList(value)) return value.some(mayHoldSecret);
  if (isMap(value)) for (const key in value) if (isSecretKey(key) || mayHoldSecret(value[key])) return true;
  return false;
}

const isSecretKey = perKey(
  (key) =>
    [LAST_APPLIED, 'literals', ...CODE_KEYS].includes(key) || ENV_VALUE.test(key) || SECRET_DATA.test(key),
);

function isSecretIn(parent: Value, path: Path): boolean {
  const key = path.at(-1);
  if (typeof key !== 'string' || !isMap(parent)) return false;
  if (key === LAST_APPLIED) return true;
  if (key === 'literals') return /^(secret|configMap)Generator$/.test(String(path.at(-3)));
  if (ENV_VALUE.test(key)) return typeof path.at(-2) === 'number' && ENV.test(String(path.at(-3)));
  const value = parent[key];
  if (typeof value === 'string' && isCode(path)) return concealedCode(value) !== value;
  // A Kyverno rule that generates a Secret has the whole object under `data`. A patch names no kind.
  return SECRET_DATA.test(key) && (parent.kind === 'Secret' || path.at(-2) === 'patchStrategicMerge');
}

function mapLeaves(value: Value, path: Path, replace: Replace): Value {
  if (isList(value) || isMap(value))
    return mapChildren(value, path, (inner, place) => mapLeaves(inner, place, replace));
  return value === null || value === '' ? value : replace(value, path);
}

/** Nothing is copied until a part changes. */
function mapChildren(value: Value, path: Path, change: Replace): Value {
  if (isList(value)) {
    let items: Value[] | undefined;
    for (const [index, item] of value.entries()) {
      const changed = change(item, path.concat(index));
      if (changed !== item) (items ??= [...value])[index] = changed;
    }
    return items ?? value;
  }
  if (!isMap(value)) return value;
  let result = value;
  for (const key in value) {
    const changed = change(value[key] ?? null, path.concat(key));
    if (changed !== (value[key] ?? null)) result = { ...result, [key]: changed };
  }
  return result;
}
