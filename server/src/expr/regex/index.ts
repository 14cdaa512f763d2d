import type { Text } from '../../model/unknown';
import { TemplatedRegex } from './holes';
import { Regex } from './regex';

export { Regex } from './regex';
export { findText } from './search';
export { escapeRegex } from './syntax';

export type Matcher = Pick<Regex, 'prefix' | 'test'>;

/** Never throws. A known pattern gives a `Regex`. */
export function compileRegex(pattern: Text): Matcher {
  return typeof pattern === 'string' ? new Regex(pattern) : new TemplatedRegex(pattern);
}
