/** For a pure function of one immutable object. A result lives as long as its object, so none can go stale. */
export function perObject<S extends object, T>(compute: (subject: S) => T): (subject: S) => T {
  const results = new WeakMap<S, T>();
  return (subject) => {
    if (!results.has(subject)) results.set(subject, compute(subject));
    return results.get(subject) as T;
  };
}
