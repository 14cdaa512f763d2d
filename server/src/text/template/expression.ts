import type { Json } from '../../model/value';

export type Expression =
  | { readonly type: 'literal'; readonly value: Json; readonly spelling?: string }
  /** `.`, `$` or `$name` */
  | { readonly type: 'variable'; readonly name: string }
  | { readonly type: 'field'; readonly of: Expression; readonly name: string }
  | { readonly type: 'call'; readonly name: string; readonly args: readonly Expression[] }
  /** A placeholder, or anything else that is never computed. */
  | { readonly type: 'opaque'; readonly symbol: string };

export interface Pipeline {
  readonly expression: Expression;
  readonly variables: readonly string[];
  /** `:=` and not `=` */
  readonly declares: boolean;
}

const TOKEN =
  /\s*("(?:[^"\\]|\\.)*"|`[^`]*`|[-+]?\d+(?:\.\d+)?|[()|]|\$\w*(?:\.\w+)*|(?:\.\w+)+|\.|[A-Za-z_]\w*(?![\w.([]))/gy;
const ASSIGNMENT = /^(\$\w*)(?:\s*,\s*(\$\w*))?\s*(:?=)/;
const CONSTANTS = new Map<string, Json>([
  ['true', true],
  ['false', false],
  ['nil', null],
]);
const MOST_TOKENS = 500;

export function opaque(text: string): Pipeline {
  return {
    expression: { type: 'opaque', symbol: text.trim().replace(/\s+/g, ' ') },
    variables: [],
    declares: false,
  };
}

/** Undefined for what is not Go's template language. */
export function parsePipeline(text: string): Pipeline | undefined {
  const [assignment = '', first, second, operator] = ASSIGNMENT.exec(text) ?? [];
  const source = text.slice(assignment.length).trim();
  const tokens = [...source.matchAll(TOKEN)].map(([token]) => token);
  if (tokens.join('') !== source || tokens.length > MOST_TOKENS) return undefined;
  const expression = readPipeline(tokens);
  const variables = [first, second].filter((name) => name !== undefined);
  return expression && tokens.length === 0
    ? { expression, variables, declares: operator === ':=' }
    : undefined;
}

/** Tokens keep the space before them, which tells `(a).b` from `(a) .b`. */
function readPipeline(tokens: string[]): Expression | undefined {
  let piped: Expression | undefined;
  do {
    const operands: Expression[] = [];
    while (tokens.length > 0 && !/^\s*[|)]/.test(tokens[0] ?? '')) {
      const operand = readOperand(tokens);
      if (!operand) return undefined;
      operands.push(operand);
    }
    const [head, ...args] = operands;
    if (!head) return undefined;
    if (piped) args.push(piped);
    if (head.type === 'call' && head.args.length === 0) piped = { ...head, args };
    else piped = args.length === 0 ? head : { type: 'call', name: 'call', args: [head, ...args] };
  } while (tokens[0]?.trim() === '|' && tokens.shift());
  return piped;
}

function readOperand(tokens: string[]): Expression | undefined {
  const token = tokens.shift()?.trim() ?? '';
  if (token === '(') {
    const inner = readPipeline(tokens);
    if (!inner || tokens.shift()?.trim() !== ')') return undefined;
    return /^\.\w/.test(tokens[0] ?? '') ? withFields(inner, tokens.shift() ?? '') : inner;
  }
  if (/^[.$]/.test(token))
    return withFields({ type: 'variable', name: /^\$\w*/.exec(token)?.[0] ?? '.' }, token);
  if (token.startsWith('`')) return { type: 'literal', value: token.slice(1, -1) };
  if (token.startsWith('"')) return stringLiteral(token);
  if (/^[-+\d]/.test(token)) return numberLiteral(token);
  const constant = CONSTANTS.get(token);
  return constant === undefined
    ? { type: 'call', name: token, args: [] }
    : { type: 'literal', value: constant };
}

/** A point makes it a float, and a leading zero octal. */
function numberLiteral(token: string): Expression {
  if (token.includes('.')) return { type: 'literal', value: Number(token), spelling: token };
  return { type: 'literal', value: parseInt(token, /^[-+]?0[0-7]+$/.test(token) ? 8 : 10) };
}

function stringLiteral(token: string): Expression {
  try {
    return { type: 'literal', value: JSON.parse(token) as string };
  } catch {
    return { type: 'opaque', symbol: token };
  }
}

function withFields(base: Expression, path: string): Expression {
  const names = path
    .split('.')
    .slice(1)
    .filter((name) => name !== '');
  return names.slice(0, MOST_TOKENS).reduce((of, name) => ({ type: 'field', of, name }), base);
}
