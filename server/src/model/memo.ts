const MOST_KEYS = 1000;

/** For a pure function of one immutable object. A result lives as long as its object, so none can go stale. */
export function perObject<S extends object, T>(compute: (subject: S) => T): (subject: S) => T {
  const results = new WeakMap<S, T>();
  return (subject) => {
    const known = results.get(subject);
    if (known !== undefined) return known;
    if (!results.has(subject)) results.set(subject, compute(subject));
    return results.get(subject) as T;
  };
}

/** For a pure function of a few strings, such as versions. Past `MOST_KEYS` it starts again, so typing cannot fill it. */
export function perKey<T>(compute: (key: string) => T): (key: string) => T {
  const results = new Map<string, T>();
  return (key) => {
    const known = results.get(key);
    if (known !== undefined) return known;
    if (results.has(key)) return known as T;
    if (results.size >= MOST_KEYS) results.clear();
    // A piece of a file's text keeps the whole text alive, and this copy does not.
    const copy = ` ${key}`.slice(1);
    const result = compute(copy);
    results.set(copy, result);
    return result;
  };
}

/** For what takes a while to build, and most runs never read. */
export function atFirstUse<T extends object | string>(build: () => T): () => T {
  let built: T | undefined;
  return () => (built ??= build());
}

let numbered = 0;

/** Lets several objects form one key. */
export const numberOf = perObject<object, number>(() => numbered++);
