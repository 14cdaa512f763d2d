import type { ErrorObject } from 'ajv';
import { uniqueBy } from '../../model/collections';
import { perObject } from '../../model/memo';
import type { Node } from '../../model/node';
import { pointerSteps } from '../../model/pointer';
import { isUnknown } from '../../model/unknown';
import { firstUnknown, isList, isMap, MORE_KEYS, type Json, type Value } from '../../model/value';
import type { SchemaBinding } from './binding';
import { isLeftToTemplate } from './emptied';
import { SCHEMAS } from './generated/schemas.cjs';
import { schemaAt, splitReference, type SchemaInfo } from './lookup';
import { statementOf } from './wording';

export type ProblemType = 'unknown-key' | 'missing-key' | 'wrong-type' | 'bad-value';

export interface SchemaProblem {
  readonly type: ProblemType;
  /** The entry at fault. For a missing key it is absent or null. */
  readonly node: Node;
  /** What is wrong, as a clause: `podSecurity takes a list, not a map`. */
  readonly statement: string;
  /** For an unknown or missing key, the schema of the map; otherwise that of the value. */
  readonly expected: SchemaInfo | undefined;
}

const TYPES: Readonly<Record<string, ProblemType>> = {
  additionalProperties: 'unknown-key',
  required: 'missing-key',
  type: 'wrong-type',
};

/** Where the value certainly does not fit its schema, however its holes are filled. One problem per place. */
export const schemaProblems = perObject(findProblems);

function findProblems(binding: SchemaBinding): readonly SchemaProblem[] {
  const { name, pointer } = splitReference(binding.schema);
  const validate = SCHEMAS[name]?.validators()[pointer];
  if (!validate) throw new Error(`There is no schema ${binding.schema}.`);
  if (!binding.node.isSet || validate(plain(binding.node.value))) return [];
  const problems = (validate.errors ?? []).flatMap((error) => problemOf(error, binding) ?? []);
  return uniqueBy(problems, ({ node }) => JSON.stringify(node.path));
}

/** Kubernetes drops a key that holds null. A hole keeps its place, and errors at it are discarded. */
function plain(value: Value | undefined): Json {
  if (value === undefined || isUnknown(value)) return null;
  if (isList(value)) return value.map(plain);
  if (!isMap(value)) return value;
  const entries = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(entries.map(([key, inner]) => [key, plain(inner)]));
}

function problemOf(error: ErrorObject, binding: SchemaBinding): SchemaProblem | undefined {
  const holder = nodeAt(binding.node, error.instancePath);
  if (error.propertyName !== undefined || !isCertain(error, holder.value)) return undefined;
  const type = TYPES[error.keyword] ?? 'bad-value';
  if (type === 'missing-key' && binding.partial) return undefined;
  const params = error.params as Record<string, string | undefined>;
  const key = params.additionalProperty ?? params.missingProperty ?? params.propertyName;
  const node = key === undefined ? holder : holder.at(key);
  if (type !== 'unknown-key' && isLeftToTemplate(node)) return undefined;
  const expected = schemaAt(binding, holder.path.slice(binding.node.path.length));
  return { type, node, expected, statement: statementOf(error, node, expected) };
}

function isCertain({ keyword }: ErrorObject, value: Value | undefined): boolean {
  if (isUnknown(value)) return false;
  if (keyword === 'type' || keyword === 'additionalProperties') return true;
  if (keyword === 'required') return isMap(value) && !value[MORE_KEYS];
  return !firstUnknown(value);
}

function nodeAt(start: Node, pointer: string): Node {
  return pointerSteps(pointer).reduce(
    (node, step) => node.at(isList(node.value) ? Number(step) : step),
    start,
  );
}
