import { pathOf, type Expr } from '../expr/cel/ast';
import { NAME_LABEL } from '../kubernetes/requests/namespaces';
import type { Footprint } from '../model/exception';
import { isUnknown, prefixOf, type Text } from '../model/unknown';
import type { Expression } from './body';

export type LimitField =
  | 'namespace'
  | 'name'
  | 'generate-name'
  | 'kind'
  | 'label'
  | 'annotation'
  | 'namespace-label'
  | 'user'
  | 'group'
  | 'operation';

interface Subject {
  readonly field: LimitField;
  /** Of a label or annotation. */
  readonly key?: string;
  /** What `orValue` puts in the place of an absent field. Without it, absence is an error. */
  readonly fallback?: Text;
  /** It is `request.namespace`, where a Namespace has its own name. */
  readonly isStated?: boolean;
  /** It is read from `namespaceObject`. */
  readonly isOfNamespace?: boolean;
}

/** The field passes the test for one of the values. */
export interface Limit extends Subject {
  readonly test: 'equals' | 'startsWith' | 'endsWith' | 'contains' | 'matches';
  readonly values: readonly Text[];
  readonly negated: boolean;
}

/** A part of a condition that is no plain limit. `expr` is absent when the condition does not parse. */
export interface Rest {
  readonly field: 'opaque';
  readonly condition: Expression;
  readonly expr: Expr | undefined;
  readonly negated: boolean;
}

/** All of its clauses hold. */
export type Alternative = readonly (Limit | Rest)[];

const MOST_ALTERNATIVES = 64;

const FIELDS: Readonly<Record<string, LimitField>> = {
  'object.metadata.namespace': 'namespace',
  'namespaceObject.metadata.name': 'namespace',
  'object.metadata.name': 'name',
  'request.name': 'name',
  'object.metadata.generateName': 'generate-name',
  'object.kind': 'kind',
  'request.kind.kind': 'kind',
  'request.userInfo.username': 'user',
  'request.operation': 'operation',
};
const KEYED: Readonly<Record<string, LimitField>> = {
  'object.metadata.labels': 'label',
  'object.metadata.annotations': 'annotation',
  'namespaceObject.metadata.labels': 'namespace-label',
};

/** The conditions as alternatives, one of which holds exactly when all the conditions do. */
export function readAlternatives(conditions: readonly Expression[]): Alternative[] {
  return conditions.reduce<Alternative[]>(
    (scope, condition) => {
      const { ast, unknownReason } = condition.program;
      const whole: Alternative[] = [[{ field: 'opaque', condition, expr: ast, negated: false }]];
      return (
        product(scope, ast && unknownReason?.cause !== 'template' ? read(ast, false, condition) : whole) ??
        product(scope, whole) ??
        scope
      );
    },
    [[]],
  );
}

/** The ways in which one condition is false. Empty where it cannot be read. */
export function alternativesAgainst(condition: Expression): Alternative[] {
  const { ast, unknownReason } = condition.program;
  return ast && unknownReason?.cause !== 'template' ? read(ast, true, condition) : [];
}

function product(left: readonly Alternative[], right: readonly Alternative[]): Alternative[] | undefined {
  return left.length * right.length > MOST_ALTERNATIVES
    ? undefined
    : left.flatMap((a) => right.map((b) => [...a, ...b]));
}

function read(expr: Expr, negated: boolean, condition: Expression): Alternative[] {
  const rest: Alternative[] = [[{ field: 'opaque', condition, expr, negated }]];
  if (expr.kind === 'literal' && typeof expr.value === 'boolean') return expr.value === negated ? [] : [[]];
  if (expr.kind === 'unary' && expr.operator === '!') return read(expr.operand, !negated, condition);
  if (expr.kind === 'binary' && (expr.operator === '&&' || expr.operator === '||')) {
    const [left, right] = [read(expr.left, negated, condition), read(expr.right, negated, condition)];
    return (expr.operator === '&&') === negated ? [...left, ...right] : (product(left, right) ?? rest);
  }
  const limit = limitOf(expr);
  return limit ? [[{ ...limit, negated: limit.negated !== negated }]] : rest;
}

function limitOf(expr: Expr): Limit | undefined {
  const limit = (
    subject: Subject | undefined,
    test: Limit['test'],
    values: readonly (Expr | undefined)[],
    negated = false,
  ): Limit | undefined => {
    const texts = values.map(textOf);
    return subject && texts.every((text) => text !== undefined)
      ? { ...subject, test, values: texts, negated }
      : undefined;
  };
  if (expr.kind === 'call' && expr.target && expr.args.length === 1) {
    const test = (['startsWith', 'endsWith', 'contains', 'matches'] as const).find(
      (name) => name === expr.name,
    );
    return test && limit(subjectOf(expr.target), test, expr.args);
  }
  if (expr.kind !== 'binary') return undefined;
  const { operator, left, right } = expr;
  if (operator === '==' || operator === '!=')
    return (
      limit(subjectOf(left), 'equals', [right], operator === '!=') ??
      limit(subjectOf(right), 'equals', [left], operator === '!=')
    );
  if (operator !== 'in') return undefined;
  if (right.kind === 'list')
    return limit(
      subjectOf(left),
      'equals',
      right.items.map(({ value }) => value),
    );
  return pathOf(right)?.join('.') === 'request.userInfo.groups'
    ? limit({ field: 'group' }, 'equals', [left])
    : undefined;
}

function textOf(expr: Expr | undefined): Text | undefined {
  return expr?.kind === 'literal' && (typeof expr.value === 'string' || isUnknown(expr.value))
    ? expr.value
    : undefined;
}

function isOptional(expr: Expr): boolean {
  return (expr.kind === 'select' || expr.kind === 'index') && (expr.optional || isOptional(expr.target));
}

function subjectOf(expr: Expr): Subject | undefined {
  const guarded = expr.kind === 'call' && expr.name === 'orValue' ? expr.target : undefined;
  const fallback = expr.kind === 'call' ? textOf(expr.args[0]) : undefined;
  // Admission sees the generated name, so a fallback to its prefix changes nothing there.
  const other = guarded && expr.kind === 'call' && expr.args[0] ? subjectOf(expr.args[0]) : undefined;
  if (guarded && other?.field === 'generate-name' && pathOf(guarded)?.join('.') === 'object.metadata.name')
    return { field: 'name', fallback: other.fallback };
  const path = (guarded ? fallback === undefined : isOptional(expr)) ? undefined : pathOf(guarded ?? expr);
  if (!path) return undefined;
  const [whole, above, key] = [path.join('.'), path.slice(0, -1).join('.'), path.at(-1)];
  const isOfNamespace = path[0] === 'namespaceObject' || undefined;
  if (above === 'namespaceObject.metadata.labels' && key === NAME_LABEL)
    return { field: 'namespace', fallback, isOfNamespace };
  if (whole === 'request.namespace') return { field: 'namespace', fallback, isStated: true };
  const field = Object.hasOwn(FIELDS, whole)
    ? FIELDS[whole]
    : Object.hasOwn(KEYED, above)
      ? KEYED[above]
      : undefined;
  return field && { field, key: Object.hasOwn(KEYED, above) ? key : undefined, fallback, isOfNamespace };
}

/** The clauses of an alternative that confine this field. */
export function limitsOn(alternative: Alternative, field: LimitField): Limit[] {
  return alternative.filter((clause): clause is Limit => clause.field === field && !clause.negated);
}

/** Outside them a condition is false, so the exception can neither match nor raise an error. */
export function footprintsOf(scope: readonly Alternative[]): Footprint[] {
  return scope.flatMap((alternative) => {
    const namespaces = limitsOn(alternative, 'namespace').find(({ test }) => test === 'equals')?.values ?? [
      undefined,
    ];
    const names = limitsOn(alternative, 'name').find(({ test }) => test === 'equals' || test === 'startsWith')
      ?.values ?? [''];
    return namespaces.flatMap((namespace) =>
      names.map((name) => ({
        namespace: typeof namespace === 'string' ? namespace : undefined,
        namePrefix: prefixOf(name) || undefined,
      })),
    );
  });
}
