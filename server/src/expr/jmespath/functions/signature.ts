import { isUnknown, type Text } from '../../../model/unknown';
import { firstUnknown, isList, isMap, type Value, type ValueMap } from '../../../model/value';
import { QueryError } from '../values';

export type Reference = (item: Value) => Value;
export type Argument = Value | Reference;

/** What each sort of parameter takes. Only `text` and the `open…` sorts let a hole through to the function. */
interface Sorts {
  string: string;
  text: Text;
  number: number;
  scalar: string | number;
  list: readonly Value[];
  openList: readonly Value[];
  openMap: ValueMap;
  any: Value;
  open: Value;
  reference: Reference;
}

export type JmesFunction = (name: string, args: readonly Argument[]) => Value;
export type FunctionTable = Readonly<Record<string, JmesFunction>>;

function fits(sort: keyof Sorts, argument: Argument): boolean {
  if (typeof argument === 'function' || sort === 'reference')
    return typeof argument === 'function' && sort === 'reference';
  if (isUnknown(argument) || sort === 'any' || sort === 'open') return true;
  if (isList(argument)) return sort === 'list' || sort === 'openList';
  if (isMap(argument)) return sort === 'openMap';
  if (typeof argument === 'number') return sort === 'number' || sort === 'scalar';
  return typeof argument === 'string' && (sort === 'string' || sort === 'text' || sort === 'scalar');
}

function blockingHole(sort: keyof Sorts, argument: Argument | undefined): Value | undefined {
  if (typeof argument === 'function' || sort === 'text' || sort === 'open') return undefined;
  if (sort === 'openList' || sort === 'openMap') return isUnknown(argument) ? argument.opaque : undefined;
  return firstUnknown(argument)?.opaque;
}

/** A function that checks its arguments, and is unknown where it would have to read a hole. */
export function takes<const S extends readonly (keyof Sorts)[]>(
  sorts: S,
  run: (...args: { -readonly [I in keyof S]: Sorts[S[I]] }) => Value,
): JmesFunction {
  return (name, args) => {
    if (args.length !== sorts.length)
      throw new QueryError(`${name}() is given ${args.length} arguments, and takes ${sorts.length}`);
    const misfit = sorts.findIndex((sort, index) => !fits(sort, args[index] ?? null));
    if (misfit >= 0) {
      const given = args[misfit] === null ? 'null' : 'of the wrong type';
      throw new QueryError(`argument ${misfit + 1} of ${name}() is ${given}`);
    }
    const hole = sorts.map((sort, index) => blockingHole(sort, args[index])).find(isUnknown);
    return hole ?? run(...(args as Parameters<typeof run>));
  };
}

export function fail(reason: string): never {
  throw new QueryError(reason);
}
