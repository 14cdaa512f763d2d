import { isList, isMap, toJson, type Json, type Value } from '../../model/value';
import { blockLines } from '../write';

const LONGEST_RESULT = 1_000_000;

/** The functions of Go and Sprig that only put text together, so that they work on holes too. */
export function composeText(name: string, args: readonly string[]): string | undefined {
  const [first = '', second = ''] = args;
  if (args.reduce((length, arg) => length + arg.length, 0) > LONGEST_RESULT) return undefined;
  switch (name) {
    case 'quote':
      return args.map((arg) => JSON.stringify(arg)).join(' ');
    case 'squote':
      return args.map((arg) => `'${arg}'`).join(' ');
    case 'toString':
    case 'print':
      return args.length === 1 ? first : undefined;
    case 'indent':
    case 'nindent':
      if (!/^\d{1,2}$/.test(first)) return undefined;
      return `\n${second}`
        .replaceAll('\n', `\n${' '.repeat(Number(first))}`)
        .slice(name === 'indent' ? 1 : 0);
    case 'printf': {
      const parts = first.split(/%[svd]/);
      if (parts.length !== args.length || parts.some((part) => part.includes('%'))) return undefined;
      return parts.map((part, index) => part + (args[index + 1] ?? '')).join('');
    }
    default:
      return undefined;
  }
}

/** The functions that need their arguments fully known. Undefined for any that is not computed. */
export function compute(name: string, args: readonly Value[]): Value | undefined {
  const [first = null, second = null] = args;
  switch (name) {
    case 'eq':
      return args.slice(1).includes(first);
    case 'ne':
      return first !== second;
    case 'list':
      return args;
    case 'hasKey':
      // Helm's releases differ on whether a null keeps its key.
      return isMap(first) && typeof second === 'string' && first[second] !== null
        ? Object.hasOwn(first, second)
        : undefined;
    case 'has':
      // A number of the values is a float, and so differs from the same number in the template.
      return isList(second) && (typeof first === 'string' || typeof first === 'boolean')
        ? second.includes(first)
        : undefined;
    case 'len':
      if (isList(first)) return first.length;
      return isMap(first) && !Object.values(first).includes(null) ? Object.keys(first).length : undefined;
    case 'int':
    case 'int64':
      return Number.isInteger(first) ? first : undefined;
    case 'gt':
    case 'lt':
      if (typeof first !== 'number' || typeof second !== 'number') return undefined;
      return name === 'gt' ? first > second : first < second;
    case 'toYaml':
      return blockLines(sorted(first), { step: 2, dash: 0 }).join('\n');
    case 'toJson':
      return JSON.stringify(sorted(first)).replace(
        /[<>&]/g,
        (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`,
      );
    case 'join':
      return typeof first === 'string' && isList(second) && second.every((item) => typeof item === 'string')
        ? second.join(first)
        : undefined;
    default:
      return computeOnString(name, args);
  }
}

/** Go prints a map's keys in order. */
function sorted(value: Value): Json {
  if (isList(value)) return value.map(sorted);
  if (!isMap(value)) return toJson(value);
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, sorted(value[key] ?? null)]),
  );
}

function computeOnString(name: string, args: readonly Value[]): Value | undefined {
  const [first, second] = args;
  const text = args.at(-1);
  if (typeof text !== 'string') return undefined;
  // Go cuts bytes, and has its own tables of case and space.
  if (['lower', 'upper', 'trim', 'trunc'].includes(name) && /\P{ASCII}/u.test(text)) return undefined;
  if (name === 'lower') return text.toLowerCase();
  if (name === 'upper') return text.toUpperCase();
  if (name === 'trim') return text.trim();
  if (name === 'trunc' && typeof first === 'number')
    return first < 0 ? text.slice(first) : text.slice(0, first);
  if (typeof first !== 'string') return undefined;
  if (name === 'contains') return text.includes(first);
  if (name === 'hasPrefix') return text.startsWith(first);
  if (name === 'hasSuffix') return text.endsWith(first);
  if (name === 'trimPrefix') return text.startsWith(first) ? text.slice(first.length) : text;
  if (name === 'trimSuffix') return text.endsWith(first) ? text.slice(0, text.length - first.length) : text;
  if (name !== 'replace' || typeof second !== 'string' || text.length * second.length > LONGEST_RESULT)
    return undefined;
  return first ? text.split(first).join(second) : undefined;
}
