import { isUnknown, type Unknown } from './unknown';

/** Yes, no, or unknown with a reason. Compare with `=== true` and `=== false`. */
export type Truth = boolean | Unknown;

export function not(truth: Truth): Truth {
  return isUnknown(truth) ? truth : !truth;
}

export function every<T>(items: Iterable<T>, test: (item: T) => Truth): Truth {
  let result: Truth = true;
  for (const item of items) {
    const truth = test(item);
    if (truth === false) return false;
    if (result === true) result = truth;
  }
  return result;
}

export function some<T>(items: Iterable<T>, test: (item: T) => Truth): Truth {
  let result: Truth = false;
  for (const item of items) {
    const truth = test(item);
    if (truth === true) return true;
    if (result === false) result = truth;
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
