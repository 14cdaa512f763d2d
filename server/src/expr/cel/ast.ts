import type { Span } from '../../model/document';
import type { CelValue } from './values';

type Relation = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in';
export type BinaryOperator = Relation | '&&' | '||' | '+' | '-' | '*' | '/' | '%';

export interface Call extends Span {
  readonly kind: 'call';
  readonly target: Expr | undefined;
  readonly name: string;
  readonly nameSpan: Span;
  readonly args: readonly Expr[];
}

export interface Select extends Span {
  readonly kind: 'select';
  readonly target: Expr;
  readonly field: string;
  readonly fieldSpan: Span;
  readonly optional: boolean;
}

interface Index extends Span {
  readonly kind: 'index';
  readonly target: Expr;
  readonly index: Expr;
  readonly optional: boolean;
}

interface Binary extends Span {
  readonly kind: 'binary';
  readonly operator: BinaryOperator;
  readonly operatorSpan: Span;
  readonly left: Expr;
  readonly right: Expr;
}

export interface Item {
  readonly value: Expr;
  /** Written with `?`: it is left out when its optional is empty. */
  readonly optional: boolean;
}

/** A map, or with `typeName` an object such as `Object.spec{…}`, whose keys are string literals. */
export interface MapLiteral extends Span {
  readonly kind: 'map';
  readonly typeName: string | undefined;
  readonly entries: readonly (Item & { readonly key: Expr })[];
}

/** Spans are offsets into the expression. Macros stay calls; `macroOf` reads them. */
export type Expr =
  | Call
  | Select
  | Index
  | Binary
  | MapLiteral
  | (Span & { readonly kind: 'literal'; readonly value: CelValue })
  | (Span & { readonly kind: 'name'; readonly name: string })
  | (Span & { readonly kind: 'unary'; readonly operator: '!' | '-'; readonly operand: Expr })
  | (Span & { readonly kind: 'conditional'; readonly test: Expr; readonly yes: Expr; readonly no: Expr })
  | (Span & { readonly kind: 'list'; readonly items: readonly Item[] });

export function childrenOf(expr: Expr): readonly Expr[] {
  switch (expr.kind) {
    case 'call':
      return expr.target ? [expr.target, ...expr.args] : expr.args;
    case 'select':
      return [expr.target];
    case 'index':
      return [expr.target, expr.index];
    case 'binary':
      return [expr.left, expr.right];
    case 'unary':
      return [expr.operand];
    case 'conditional':
      return [expr.test, expr.yes, expr.no];
    case 'list':
      return expr.items.map(({ value }) => value);
    case 'map':
      return expr.entries.flatMap(({ key, value }) => [key, value]);
    default:
      return [];
  }
}

/** The expression and all below it, parents first. */
export function descendants(expr: Expr): Expr[] {
  const found = [expr];
  for (const next of found) found.push(...childrenOf(next));
  return found;
}

/** `object.metadata.?labels['app']` as `['object', 'metadata', 'labels', 'app']`. */
export function pathOf(expr: Expr): string[] | undefined {
  if (expr.kind === 'name') return [expr.name];
  if (expr.kind !== 'select' && expr.kind !== 'index') return undefined;
  const step = expr.kind === 'select' ? expr.field : expr.index.kind === 'literal' && expr.index.value;
  const above = pathOf(expr.target);
  return above && typeof step === 'string' ? [...above, step] : undefined;
}

/** `sets.contains` for `sets.contains(a, b)`: the name of the function, if the target is a library. */
export function dottedName({ target, name }: Call): string | undefined {
  return target?.kind === 'name' ? `${target.name}.${name}` : undefined;
}

/** For each macro, by its number of arguments, how many of them name variables. */
export const MACROS: Readonly<Record<string, Readonly<Record<number, number>>>> = {
  all: { 2: 1, 3: 2 },
  exists: { 2: 1, 3: 2 },
  exists_one: { 2: 1, 3: 2 },
  existsOne: { 2: 1, 3: 2 },
  filter: { 2: 1 },
  map: { 2: 1, 3: 1 },
  sortBy: { 2: 1 },
  transformList: { 3: 2, 4: 2 },
  transformMap: { 3: 2, 4: 2 },
  transformMapEntry: { 3: 2, 4: 2 },
  optMap: { 2: 1 },
  optFlatMap: { 2: 1 },
};

export interface Macro {
  readonly name: string;
  /** What it ranges over; for `cel.bind`, the bound value. */
  readonly range: Expr;
  readonly variables: readonly string[];
  readonly filter: Expr | undefined;
  readonly body: Expr;
}

export function macroOf(call: Call): Macro | undefined {
  const { name, args, target } = call;
  const binds = dottedName(call) === 'cel.bind' && args.length === 3;
  const count = binds ? 1 : Object.hasOwn(MACROS, name) ? MACROS[name]?.[args.length] : undefined;
  const [range, body] = [binds ? args[1] : target, args.at(-1)];
  if (count === undefined || !range || !body) return undefined;
  const variables = args.slice(0, count).flatMap((arg) => (arg.kind === 'name' ? [arg.name] : []));
  const filter = !binds && args.length - count === 2 ? args[count] : undefined;
  return variables.length === count ? { name, range, variables, filter, body } : undefined;
}

/** The uses of names that no macro binds. */
export function freeNames(expr: Expr): Extract<Expr, { kind: 'name' }>[] {
  if (expr.kind === 'name') return [expr];
  const macro = expr.kind === 'call' ? macroOf(expr) : undefined;
  if (!macro) return childrenOf(expr).flatMap(freeNames);
  const inner = [macro.filter ?? [], macro.body].flat().flatMap(freeNames);
  return [...freeNames(macro.range), ...inner.filter(({ name }) => !macro.variables.includes(name))];
}
