import { tooCostly } from '../../model/cost';
import { not } from '../../model/truth';
import { isUnknown, Unknown } from '../../model/unknown';
import {
  child,
  isList,
  isMap,
  isOpenElement,
  isStringHole,
  mayBeAbsent,
  MORE_KEYS,
  type Value,
} from '../../model/value';
import { callFunction } from './functions';
import type { Argument } from './functions/signature';
import type { Expression } from './syntax';
import { answer, deepEqual, isTruthy, QueryError } from './values';

const MOST_STEPS = 200_000;

/** The expression asks a map for a key that it lacks, in a place where Kyverno does not forgive that. */
export class MissingKeyError extends QueryError {
  constructor(readonly key: string) {
    super(`there is no key "${key}"`);
  }
}

class LimitReached extends Error {}

type Of<T extends Expression['type']> = Expression & { readonly type: T };

/** Evaluates as Kyverno's fork of JMESPath does. Throws a `QueryError` where that fails. */
export function evaluate(expression: Expression, data: Value): Value {
  const evaluation = new Evaluation();
  try {
    const result = evaluation.strict(expression, data);
    if (result === undefined) throw new MissingKeyError(evaluation.missingKey);
    return result;
  } catch (error) {
    if (!(error instanceof LimitReached || error instanceof RangeError)) throw error;
    return tooCostly('an expression', `${MOST_STEPS} steps`);
  }
}

class Evaluation {
  missingKey = '';
  private steps = 0;

  /** Undefined for a missing key, which only a plain path passes on. */
  strict(node: Expression, value: Value): Value | undefined {
    this.spend(1);
    switch (node.type) {
      case 'Identity':
      case 'Current':
        return value;
      case 'Literal':
        return node.value;
      case 'Field':
        this.missingKey = node.name;
        return isMap(value) || mayBeAbsent(value) ? child(value, node.name) : null;
      case 'Subexpression':
      case 'IndexExpression': {
        const left = this.strict(node.left, value);
        return left === undefined ? undefined : this.strict(node.right, left);
      }
      case 'Pipe':
        return this.lenient(node.right, this.lenient(node.left, value));
      case 'OrExpression':
      case 'AndExpression':
        return this.logical(node, value);
      case 'NotExpression':
        return answer(not(isTruthy(this.lenient(node.child, value))));
      case 'Comparator':
        if (givesInteger(node.left) !== givesInteger(node.right))
          return node.name === 'NE' || (node.name === 'EQ' ? false : null);
        return compare(node.name, this.lenient(node.left, value), this.lenient(node.right, value));
      case 'Index':
        return onList(value, (list) => elementAt(list, node.value));
      case 'Slice':
        return onList(value, (list) => list.find(isOpenElement)?.opaque ?? slice(list, node));
      case 'Flatten':
        return onList(this.forgiving(node.child, value), (list) => this.flatten(list));
      case 'Projection':
        return onList(this.lenient(node.left, value), (list) => this.project(list, node.right));
      case 'FilterProjection':
        return onList(this.forgiving(node.left, value), (list) =>
          this.project(this.filter(list, node.condition), node.right),
        );
      case 'ValueProjection':
        return this.projectValues(this.forgiving(node.left, value), node.right);
      case 'MultiSelectList':
        return whenPresent(value, () => node.children.map((part) => this.weighed(this.lenient(part, value))));
      case 'MultiSelectHash':
        return whenPresent(value, () =>
          Object.fromEntries(
            node.children.map((pair) => [pair.name, this.weighed(this.lenient(pair.value, value))]),
          ),
        );
      case 'Function':
        return this.call(node, value);
      default:
        return new Unknown('Carveout cannot evaluate this form of JMESPath', 'unsupported');
    }
  }

  /** A missing key is null. */
  private lenient(node: Expression, value: Value): Value {
    const result = this.strict(node, value) ?? null;
    return isOpenElement(result) ? result.opaque : result;
  }

  /** Any error is null. */
  private forgiving(node: Expression, value: Value): Value {
    try {
      return this.lenient(node, value);
    } catch (error) {
      if (error instanceof QueryError) return null;
      throw error;
    }
  }

  private logical(node: Extract<Expression, { left: Expression }>, value: Value): Value | undefined {
    const left = this.lenient(node.left, value);
    const truthy = isTruthy(left);
    if (!isUnknown(truthy)) {
      if (node.type === 'OrExpression') return truthy ? left : this.lenient(node.right, value);
      return truthy ? this.strict(node.right, value) : left;
    }
    const guarded =
      node.type === 'OrExpression' && isStringHole(left) && this.forgiving(node.right, value) === '';
    return guarded ? left : truthy.opaque;
  }

  private flatten(list: readonly Value[]): Value[] {
    const flat = list.flatMap((item) => asElement(item));
    this.spend(flat.length);
    return flat;
  }

  private filter(list: readonly Value[], condition: Expression): Value[] {
    return list.flatMap((item) => {
      const kept = isOpenElement(item) || isTruthy(this.lenient(condition, item));
      return isUnknown(kept) ? [kept.asItems] : kept ? [item] : [];
    });
  }

  /** Nulls are dropped, so a result that may be null stands for any number of elements. */
  private project(list: readonly Value[], right: Expression): Value[] {
    return list.flatMap((item): Value[] => {
      const result = !isOpenElement(item)
        ? this.lenient(right, item)
        : right.type === 'Identity'
          ? item
          : item.opaque;
      return result === null ? [] : [asElement(result)];
    });
  }

  private projectValues(map: Value, right: Expression): Value {
    if (!isMap(map)) return isUnknown(map) ? map.opaque : null;
    const more = map[MORE_KEYS];
    // Kyverno's fork puts a null for each entry before the values, which shows if a function is applied to them.
    const values = Object.values(map);
    return this.project([...values.map(() => null), ...values, ...(more ? [more.asItems] : [])], right);
  }

  private call(node: Of<'Function'>, value: Value): Value {
    const argumentOf = (part: Expression): Argument =>
      part.type === 'ExpressionReference'
        ? (item) => this.lenient(part.child, item)
        : this.lenient(part, value);
    const result = callFunction(node.name, node.children.map(argumentOf));
    if (typeof result === 'string' || isList(result)) this.spend(result.length / 16);
    return result;
  }

  /** A selection can hold one value twice, and so double the work of whatever walks it. */
  private weighed(value: Value): Value {
    this.spend(typeof value === 'string' ? value.length / 256 : 1 / 16);
    if (isList(value) || isMap(value)) for (const part of Object.values(value)) this.weighed(part);
    return value;
  }

  private spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MOST_STEPS) throw new LimitReached();
  }
}

/** `compare()` gives a Go integer, which is unlike every number of JMESPath. */
function givesInteger(node: Expression): boolean {
  return node.type === 'Function' && node.name === 'compare';
}

/** A hole that may be null or a list gives any number of elements. */
function asElement(value: Value): Value {
  return mayBeAbsent(value) && !isOpenElement(value) ? value.asItems : value;
}

function onList(value: Value, use: (list: readonly Value[]) => Value): Value {
  if (isList(value)) return use(value);
  return mayBeAbsent(value) ? value.opaque : null;
}

function whenPresent(value: Value, make: () => Value): Value {
  if (mayBeAbsent(value)) return value.opaque;
  return value === null ? null : make();
}

function elementAt(list: readonly Value[], index: number): Value {
  const passed = index < 0 ? list.slice(index) : list.slice(0, index + 1);
  return passed.find(isOpenElement)?.opaque ?? list.at(index) ?? null;
}

function slice(list: readonly Value[], { start, stop, step }: Of<'Slice'>): Value[] {
  const stride = step ?? 1;
  if (stride === 0) throw new QueryError('the step of a slice cannot be 0');
  const [low, high] = stride > 0 ? [0, list.length] : [-1, list.length - 1];
  const bounded = (at: number): number => Math.max(low, Math.min(high, at < 0 ? at + list.length : at));
  const from = start === null ? (stride > 0 ? low : high) : bounded(start);
  const to = stop === null ? (stride > 0 ? high : low) : bounded(stop);
  const length = Math.max(0, Math.ceil((to - from) / stride));
  return Array.from({ length }, (_, index) => list[from + index * stride] ?? null);
}

function compare(operator: Of<'Comparator'>['name'], left: Value, right: Value): Value {
  if (operator === 'EQ' || operator === 'NE') {
    const equal = deepEqual(left, right);
    return isUnknown(equal) ? equal.opaque : equal === (operator === 'EQ');
  }
  if (typeof left !== 'number' || typeof right !== 'number')
    return [left, right].find(isUnknown)?.opaque ?? null;
  return { GT: left > right, GTE: left >= right, LT: left < right, LTE: left <= right }[operator];
}
