import { isUnknown, shapeOf, type Text, type Unknown } from '../../../model/unknown';
import { samePart } from '../../shape';
import { compileGoRegex, type GoRegex } from '../../re2';
import { escapeRegex, Regex } from '../../regex';
import { CelError, isCelList, Opaque, Optional, unsupported, type CelValue, type Result } from '../values';
import { define, fn, method, withHoles, type CelFunction, type Library, type Overload } from './overload';

const OUT_OF_RANGE = new CelError('the position is out of range');
const LONGEST_TEXT = 1_000_000;
/** Syntax that means something else in JavaScript, whose reading decides partly known texts. */
const GO_ONLY = /\(\?[^:]|\[:|\[\^?\]|\\[^dDwWbB\W]/;
const ESCAPE_CLASS_OR_DOT = /\\.|\[(?:\\.|[^\]\\])*\]|\./gs;

function testShape(pattern: string, text: Unknown): Result {
  const regex = new Regex(pattern);
  const result = regex.error === undefined ? regex.test(text) : text;
  return isUnknown(result) ? result.opaque : result;
}

function textTest(about: string, name: 'startsWith' | 'endsWith' | 'includes'): CelFunction {
  const run = (text: Text, part: Text): Result => {
    if (isUnknown(part)) return (name === 'startsWith' && startsAlike(text, part)) || part.opaque;
    if (!isUnknown(text)) return text[name](part);
    if (!text.shape) return text.opaque;
    // The known start of a name settles most tests, and needs no automaton.
    if (name === 'startsWith' && text.prefix.startsWith(part)) return true;
    if (name === 'startsWith' && !part.startsWith(text.prefix)) return false;
    return testShape(
      `${name === 'startsWith' ? '^' : ''}${escapeRegex(part)}${name === 'endsWith' ? '$' : ''}`,
      text,
    );
  };
  return define(about, withHoles(method('string string', 'bool', run)));
}

/** `{{ .Release.Name }}-web` starts with `{{ .Release.Name }}-`, whatever the release is called. */
function startsAlike(text: Text, start: Text): boolean {
  const parts = shapeOf(text);
  return shapeOf(start).every((part, at, { length }) => {
    const own = parts[at];
    const isEnd = at === length - 1 && typeof part === 'string' && typeof own === 'string';
    return isEnd ? own.startsWith(part) : samePart(part, own);
  });
}

function withRegex(pattern: string, use: (regex: GoRegex) => Result): Result {
  const regex = compileGoRegex(pattern);
  return 'error' in regex ? new CelError(regex.error) : use(regex);
}

function matches(text: Text, pattern: Text): Result {
  if (isUnknown(pattern)) return pattern.opaque;
  return withRegex(pattern, (regex) => {
    if (!isUnknown(text)) return regex.test(text);
    const translated = text.shape && inJavaScript(pattern);
    return translated === undefined ? text.opaque : testShape(translated, text);
  });
}

/** The pattern as JavaScript writes it without flags, if that is known. `migrate` writes wildcards under `(?s)`. */
function inJavaScript(pattern: string): string | undefined {
  const body = pattern.replace(/^\(\?s\)/, '');
  if (GO_ONLY.test(body)) return undefined;
  return body === pattern ? body : body.replace(ESCAPE_CLASS_OR_DOT, (part) => (part === '.' ? '[^]' : part));
}

function split(text: string, separator: string, limit = -1n): string[] {
  const parts = separator === '' ? [...text] : text.split(separator);
  const last = Number(limit) - 1;
  if (limit === 0n) return [];
  return limit < 0n || limit >= parts.length
    ? parts
    : [...parts.slice(0, last), parts.slice(last).join(separator)];
}

function joinTexts(parts: readonly CelValue[], separator = ''): Result {
  if (!parts.every((part) => typeof part === 'string')) return new CelError('join needs a list of strings');
  return parts.length * separator.length > LONGEST_TEXT
    ? unsupported('so long a string')
    : parts.join(separator);
}

function replace(text: string, old: string, replacement: string, limit = -1n): Result {
  if (old === '') return unsupported('replace() of an empty string');
  return joinTexts(split(text, old, limit < 0n ? limit : limit + 1n), replacement);
}

function substring(text: string, from: bigint, to?: bigint): Result {
  const characters = [...text];
  const end = to ?? BigInt(characters.length);
  return from < 0n || from > end || end > characters.length
    ? OUT_OF_RANGE
    : characters.slice(Number(from), Number(end)).join('');
}

function position(name: 'indexOf' | 'lastIndexOf'): Overload[] {
  const run = (text: string, part: string, from?: bigint): Result => {
    const characters = [...text];
    if (from !== undefined && (from < 0n || from >= characters.length))
      return unsupported(`${name}() from outside the text`);
    const found = text[name](
      part,
      from === undefined ? undefined : characters.slice(0, Number(from)).join('').length,
    );
    return BigInt(found < 0 ? -1 : [...text.slice(0, found)].length);
  };
  return [method('string string', 'int', run), method('string string int', 'int', run)];
}

function format(template: string, args: readonly CelValue[]): Result {
  const [first = '', ...pieces] = template.split(/(%.?)/);
  let [text, used] = [first, 0];
  for (const [at, piece] of pieces.entries()) {
    const arg = at % 2 === 1 ? piece : piece === '%%' ? '%' : args[used++];
    const isPlain =
      at % 2 === 1 ||
      piece === '%%' ||
      (piece === '%s' ? !isCelList(arg) : piece === '%d' && typeof arg === 'bigint');
    if (!isPlain || (typeof arg !== 'string' && typeof arg !== 'bigint' && typeof arg !== 'boolean'))
      return unsupported(`the format "${template}"`);
    text += String(arg);
  }
  return text;
}

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const NAME = '[A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?';
const FORMATS: Readonly<Record<string, string>> = {
  dns1123Label: `(?=.{1,63}$)${LABEL}`,
  dns1035Label: `(?=[a-z].{0,62}$)${LABEL}`,
  dns1123Subdomain: `(?=.{1,253}$)${LABEL}(\\.${LABEL})*`,
  qualifiedName: `((?=[^/]{1,253}/)${LABEL}(\\.${LABEL})*/)?${NAME}`,
  labelValue: `(${NAME})?`,
};

function validate({ key, data }: Opaque<string>, text: string): Result {
  return new Optional(
    new RegExp(`^${data}$`).test(text) ? undefined : [unsupported(`the complaints of format ${key}`).asItems],
  );
}

export const STRINGS: Library = {
  startsWith: textTest('Whether the text starts with this.', 'startsWith'),
  endsWith: textTest('Whether the text ends with this.', 'endsWith'),
  contains: textTest('Whether the text holds this.', 'includes'),
  matches: define(
    'Whether an RE2 regular expression matches anywhere in the text.',
    ...[method, fn].map((style) => withHoles(style('string string', 'bool', matches))),
  ),
  find: define(
    'The first match of a regular expression, or "".',
    method('string string', 'string', (text: string, pattern: string) =>
      withRegex(pattern, (regex) => regex.findAll(text, 1)[0] ?? ''),
    ),
  ),
  findAll: define(
    'The matches of a regular expression.',
    ...['string string', 'string string int'].map((types) =>
      method(types, 'list<string>', (text: string, pattern: string, limit = -1n) =>
        withRegex(pattern, (regex) => regex.findAll(text, Number(limit))),
      ),
    ),
  ),
  split: define(
    'The parts between separators.',
    method('string string', 'list<string>', split),
    method('string string int', 'list<string>', split),
  ),
  join: define(
    'The strings of a list as one.',
    method('list<string>', 'string', joinTexts),
    method('list<string> string', 'string', joinTexts),
  ),
  replace: define(
    'The text with one part replaced by another.',
    method('string string string', 'string', replace),
    method('string string string int', 'string', replace),
  ),
  substring: define(
    'The characters from one position up to another.',
    method('string int', 'string', substring),
    method('string int int', 'string', substring),
  ),
  charAt: define(
    'The character at a position.',
    method('string int', 'string', (text: string, at: bigint) =>
      at < 0n || at > [...text].length ? OUT_OF_RANGE : ([...text][Number(at)] ?? ''),
    ),
  ),
  indexOf: define('The first position of a part, or -1.', ...position('indexOf')),
  lastIndexOf: define('The last position of a part, or -1.', ...position('lastIndexOf')),
  lowerAscii: define(
    'The text in lower case.',
    method('string', 'string', (text: string) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase())),
  ),
  upperAscii: define(
    'The text in upper case.',
    method('string', 'string', (text: string) => text.replace(/[a-z]+/g, (run) => run.toUpperCase())),
  ),
  trim: define('The text without space at its ends.', method('string', 'string', trimmed)),
  reverse: define(
    'The text backwards. Kyverno 1.17 lacks it.',
    method('string', 'string', () => unsupported('reverse() of a string, which Kyverno 1.17 lacks')),
  ),
  format: define(
    'The text with %s and %d filled in from a list.',
    method('string list<A>', 'string', format),
  ),
  'strings.quote': define(
    'The text in double quotes.',
    fn('string', 'string', (text: string) =>
      /^[ -~\n\t]*$/.test(text) ? JSON.stringify(text) : unsupported('this quoting'),
    ),
  ),
  validate: define(
    'What is wrong with a text in this format, as an optional.',
    method('Format string', 'optional<list<string>>', validate),
  ),
  ...Object.fromEntries(
    Object.entries(FORMATS).map(([name, pattern]) => [
      `format.${name}`,
      define(
        `The ${name} format.`,
        fn('', 'Format', () => new Opaque('Format', name, pattern)),
      ),
    ]),
  ),
};

function trimmed(text: string): string {
  return text.replace(/^\p{White_Space}+|(?<!\p{White_Space})\p{White_Space}+$/gu, '');
}
