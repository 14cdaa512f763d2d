import { compileGoRegex } from '../re2';
import type { Call } from './ast';
import { parseDurationValue, parseTimestamp } from './library/time';
import type { Problem } from './problem';
import { isError } from './values';

/** Kubernetes tries regular expressions, durations and timestamps that are literals when it compiles. */
export function literalProblem({ name, target, args }: Call): Problem | undefined {
  const arg = args[name === 'matches' && !target ? 1 : 0];
  if (arg?.kind !== 'literal' || typeof arg.value !== 'string') return undefined;
  if (['matches', 'find', 'findAll'].includes(name)) {
    const regex = compileGoRegex(arg.value);
    return 'error' in regex
      ? { type: 'type', span: arg, message: `This is not an RE2 regular expression (${regex.error})` }
      : undefined;
  }
  const value =
    name === 'duration'
      ? parseDurationValue(arg.value)
      : name === 'timestamp'
        ? parseTimestamp(arg.value)
        : null;
  return isError(value) ? { type: 'type', span: arg, message: value.message } : undefined;
}
