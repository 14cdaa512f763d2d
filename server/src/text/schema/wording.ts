import type { ErrorObject } from 'ajv';
import type { Node } from '../../model/node';
import { isList, isMap, toJson, type Value } from '../../model/value';
import { count, listOf, quote } from '../../model/wording';
import type { JsonType, SchemaInfo } from './lookup';

const TYPE_NAMES: Readonly<Record<JsonType, string>> = {
  object: 'a map',
  array: 'a list',
  string: 'a string',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  null: 'nothing',
};

/** A validator's error as a clause about the user's own keys and values. */
export function statementOf(error: ErrorObject, node: Node, expected: SchemaInfo | undefined): string {
  const place = placeOf(node);
  const limit = Number(error.params.limit);
  switch (error.keyword) {
    case 'additionalProperties':
      return `${quote(String(node.step))} is not a field of ${placeOf(node.parent)}`;
    case 'propertyNames':
      return `${quote(String(node.step))} is not a valid key in ${placeOf(node.parent)}`;
    case 'required':
      return `${placeOf(node.parent)} has no ${String(node.step)}`;
    case 'type': {
      const types = (expected?.types ?? []).filter((type) => type !== 'null').map((type) => TYPE_NAMES[type]);
      return `${place} takes ${listOf(types, 'or')}, not ${describe(node.value)}`;
    }
    case 'minItems':
    case 'minProperties':
      return `${place} needs at least ${count(limit, 'entry', 'entries')}`;
    case 'maxItems':
    case 'maxProperties':
      return `${place} takes at most ${count(limit, 'entry', 'entries')}`;
    case 'minLength':
      return limit === 1 ? `${place} is empty` : `${place} needs at least ${limit} characters`;
    case 'maxLength':
      return `${place} takes at most ${count(limit, 'character')}`;
    case 'minimum':
      return `${place} must be at least ${limit}`;
    case 'maximum':
      return `${place} must be at most ${limit}`;
    case 'uniqueItems':
      return `${place} repeats an entry`;
    default:
      return `${JSON.stringify(toJson(node.value))} is not a valid value for ${place}`;
  }
}

function placeOf(node: Node | undefined): string {
  if (node?.step === undefined) return node?.at('kind').string ?? 'the document';
  return typeof node.step === 'number' ? `an entry of ${placeOf(node.parent)}` : node.step;
}

function describe(value: Value | undefined): string {
  if (isList(value)) return 'a list';
  if (isMap(value)) return 'a map';
  if (typeof value === 'string') return value.length > 40 ? 'a string' : `the string ${quote(value)}`;
  return typeof value === 'number' || typeof value === 'boolean'
    ? `the ${typeof value} ${value}`
    : 'an empty value';
}
