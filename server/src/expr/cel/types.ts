/** A static type as CEL prints it: `bool`, `list<string>`, `map<string,dyn>`, `optional<dyn>`, `Request`. */
export type Type = string;

/** Carveout cannot tell the type, so nothing is wrong with it. `dyn`, in contrast, is known to be dynamic. */
export const UNSURE = '?';
/** The element type of an empty literal, which takes whatever it meets. */
export const FREE = '_';

export function headOf(type: Type): string {
  const open = type.indexOf('<');
  return open < 0 ? type : type.slice(0, open);
}

export function parametersOf(type: Type): Type[] {
  const inner = type.slice(headOf(type).length + 1, -1);
  if (!inner) return [];
  const comma = type.startsWith('map<') ? inner.indexOf(',') : -1;
  return comma < 0 ? [inner] : [inner.slice(0, comma), inner.slice(comma + 1)];
}

export function isOpen(type: Type): boolean {
  return type === 'dyn' || type === UNSURE || type === FREE;
}

const NEVER_NULL = ['bool', 'int', 'uint', 'double', 'string', 'bytes', 'list', 'map'];

/** The more general of two types that fit together; undefined if they do not. */
export function unify(left: Type, right: Type): Type | undefined {
  if (left === right || right === FREE) return left;
  if (left === FREE) return right;
  if (left === UNSURE || right === UNSURE) return UNSURE;
  if (left === 'dyn' || right === 'dyn') return 'dyn';
  if (left === 'null_type' || right === 'null_type')
    return NEVER_NULL.includes(headOf(left)) || NEVER_NULL.includes(headOf(right)) ? undefined : UNSURE;
  if (headOf(left) !== headOf(right)) return undefined;
  const others = parametersOf(right);
  const inner = parametersOf(left).map((type, at) => unify(type, others[at] ?? UNSURE));
  return inner.includes(undefined) ? undefined : `${headOf(left)}<${inner.join()}>`;
}

export function isTypeVariable(type: Type): boolean {
  return type === 'A' || type === 'B';
}

/** The result of a signature for these arguments, or undefined if it does not take them. */
export function resultFor(
  parameters: readonly Type[],
  result: Type,
  args: readonly Type[],
): Type | undefined {
  const bound = new Map<Type, Type>();
  const accepts = (parameter: Type, arg: Type): boolean => {
    if (isTypeVariable(parameter)) {
      const joined = unify(bound.get(parameter) ?? FREE, arg);
      if (joined !== undefined) bound.set(parameter, joined);
      return joined !== undefined;
    }
    const inner = parametersOf(parameter);
    if (arg === UNSURE) return inner.every((type) => accepts(type, UNSURE));
    if (inner.length === 0 || isOpen(arg)) return unify(parameter, arg) !== undefined;
    return (
      headOf(parameter) === headOf(arg) &&
      inner.every((type, at) => accepts(type, parametersOf(arg)[at] ?? UNSURE))
    );
  };
  if (parameters.length !== args.length || !parameters.every((type, at) => accepts(type, args[at] ?? UNSURE)))
    return undefined;
  return result.replace(/\b[AB]\b/g, (variable) => bound.get(variable) ?? FREE);
}

/** What is left free when an expression ends is dynamic. */
export function settled(type: Type): Type {
  return type.replace(/\b_\b/g, 'dyn');
}
