import { isUnknown, type Unknown } from './unknown';

/** Yes, no, or unknown with a reason. Compare with `=== true` and `=== false`. */
export type Truth = boolean | Unknown;

export function not(truth: Truth): Truth {
  return isUnknown(truth) ? truth : !truth;
}

export function every<T>(items: Iterable<T>, test: (item: T) => Truth): Truth {
  return decidedBy(false, items, test);
}

export function some<T>(items: Iterable<T>, test: (item: T) => Truth): Truth {
  return decidedBy(true, items, test);
}

/** `decisive` if any item gives it, else the first unknown, else the opposite. */
function decidedBy<T>(decisive: boolean, items: Iterable<T>, test: (item: T) => Truth): Truth {
  let result: Truth = !decisive;
  for (const item of items) {
    const truth = test(item);
    if (truth === decisive) return decisive;
    if (result === !decisive) result = truth;
  }
  return result;
}

export function and(...truths: readonly Truth[]): Truth {
  return every(truths, (truth) => truth);
}

export function or(...truths: readonly Truth[]): Truth {
  return some(truths, (truth) => truth);
}

export function answerOf(truth: Truth): 'yes' | 'no' | 'unknown' {
  if (isUnknown(truth)) return 'unknown';
  return truth ? 'yes' : 'no';
}
