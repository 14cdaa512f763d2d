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
    if (!results.has(key)) {
      if (results.size >= MOST_KEYS) results.clear();
      results.set(key, compute(key));
    }
    return results.get(key) as T;
  };
}

let numbered = 0;

/** Lets several objects form one key. */
export const numberOf = perObject<object, number>(() => numbered++);
