import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { isUnknown, Unknown, type Text } from '../../../model/unknown';
import type { Value } from '../../../model/value';
import { readDocs } from '../../../text/read';
import { parseImage } from '../../image';
import { compileGoRegex, type GoRegex } from '../../re2';
import { matchesRange } from '../../semver';
import { hasWildcard, matchWildcard } from '../../wildcard';
import { answer, parseJson } from '../values';
import { fail, takes, type FunctionTable, type JmesFunction } from './signature';

export function stringFunctions(): FunctionTable {
  return {
    starts_with: takes(['text', 'string'], (text, part) =>
      isUnknown(text) ? holeHas(text, part, `${part}*`) : text.startsWith(part),
    ),
    ends_with: takes(['text', 'string'], (text, part) =>
      isUnknown(text) ? holeHas(text, part, `*${part}`) : text.endsWith(part),
    ),
    compare: takes(['string', 'string'], (a, b) => Number(a > b) - Number(a < b)),
    equal_fold: takes(['string', 'string'], (a, b) => lower(upper(a)) === lower(upper(b))),
    replace: takes(['string', 'string', 'string', 'number'], replace),
    replace_all: takes(['string', 'string', 'string'], (text, old, fresh) => replace(text, old, fresh, -1)),
    to_upper: takes(['string'], upper),
    to_lower: takes(['string'], lower),
    trim: takes(['string', 'string'], trim),
    trim_prefix: takes(['string', 'string'], (text, prefix) =>
      text.startsWith(prefix) ? text.slice(prefix.length) : text,
    ),
    split: takes(['string', 'string'], (text, separator) => (separator ? text.split(separator) : [...text])),
    truncate: takes(['string', 'number'], (text, length) => [...text].slice(0, Math.max(0, length)).join('')),
    regex_match: takes(['string', 'scalar'], (pattern, text) => regexOf(pattern).test(String(text))),
    regex_replace_all: regexReplace(false),
    regex_replace_all_literal: regexReplace(true),
    pattern_match: takes(['text', 'open'], (pattern, text) =>
      typeof text === 'string' || typeof text === 'number' || isUnknown(text)
        ? answer(matchWildcard(pattern, typeof text === 'number' ? String(text) : text))
        : fail('pattern_match() needs a string or a number'),
    ),
    to_boolean: takes(['string'], (text) =>
      /^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : fail(`"${text}" is not a boolean`),
    ),
    base64_encode: takes(['string'], (text) => Buffer.from(text).toString('base64')),
    base64_decode: takes(['string'], decodeBase64),
    path_canonicalize: takes(['string'], (path) => path && posix.normalize(path).replace(/(?<=.)\/$/, '')),
    semver_compare: takes(
      ['string', 'string'],
      (version, range) =>
        matchesRange(version, range) ??
        new Unknown(`Carveout cannot read the version range "${range}"`, 'unsupported'),
    ),
    parse_json: takes(['string'], (text) => {
      const parsed = parseJson(text);
      return parsed === undefined ? fail('parse_json() is given text that is not JSON') : parsed;
    }),
    parse_yaml: takes(['string'], parseYaml),
    image_normalize: takes(
      ['string'],
      (image) => parseImage(image)?.reference ?? fail(`"${image}" is not an image`),
    ),
    sha256: digest('sha256'),
    sha1: digest('sha1'),
    md5: digest('md5'),
  };
}

export function textContains(text: Text, part: string): Value {
  return isUnknown(text) ? holeHas(text, part, `*${part}*`) : text.includes(part);
}

/** Go maps each character to one other, so ß stays as it is. */
function upper(text: string): string {
  return text.replace(/./gsu, (one) => (one.toUpperCase().length === one.length ? one.toUpperCase() : one));
}

function lower(text: string): string {
  return text.replace(/./gsu, (one) => one.toLowerCase().slice(0, one.length));
}

function holeHas(hole: Unknown, part: string, pattern: string): Value {
  return answer(hasWildcard(part) ? hole : matchWildcard(pattern, hole));
}

/** The first `times` occurrences; all of them if it is negative. */
function replace(text: string, old: string, fresh: string, times: number): string {
  const pieces = old ? text.split(old) : ['', ...text, ''];
  return pieces.reduce((done, piece, index) => done + (times < 0 || index <= times ? fresh : old) + piece);
}

function trim(text: string, cutset: string): string {
  const characters = [...text];
  const kept = (character: string): boolean => !cutset.includes(character);
  return characters
    .slice(Math.max(0, characters.findIndex(kept)), characters.findLastIndex(kept) + 1)
    .join('');
}

function regexOf(pattern: string): GoRegex {
  const regex = compileGoRegex(pattern);
  return 'error' in regex ? fail(regex.error) : regex;
}

function regexReplace(literal: boolean): JmesFunction {
  return takes(['string', 'scalar', 'scalar'], (pattern, text, replacement) =>
    regexOf(pattern).replaceAll(String(text), String(replacement), literal),
  );
}

function decodeBase64(text: string): string {
  const bare = text.replace(/[\r\n]/g, '');
  const valid = bare.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(bare);
  return valid
    ? Buffer.from(bare, 'base64').toString()
    : fail('base64_decode() is given text that is not base64');
}

function parseYaml(text: string): Value {
  const [doc] = readDocs({ path: '<parse_yaml>.yaml', text });
  return doc?.problems.some(({ type }) => type === 'syntax')
    ? fail('parse_yaml() is given text that is not YAML')
    : (doc?.value ?? null);
}

function digest(algorithm: string): JmesFunction {
  return takes(['string'], (text) => createHash(algorithm).update(text).digest('hex'));
}
