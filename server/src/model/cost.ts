import { Unknown } from './unknown';

const OVER = 'is over the cost limit of';

/** `limit` is a number with its unit. */
export function tooCostly(what: string, limit: string): Unknown {
  return new Unknown(`${what} ${OVER} ${limit}`, 'limit');
}

/** Whether a reason, or a sentence that quotes it, comes from `tooCostly`. */
export function tellsOfCost(reason: string): boolean {
  return reason.includes(OVER);
}
