import type { Random } from '../support/random';
import type { Files } from '../support/workspace';
import { anyWorkspace } from './material';
import { mistyped, reworked } from './mutations';

/** The next thing that happens to a workspace: new texts by name, undefined for a file that is gone. */
export function nextChange(
  files: Files,
  original: Files,
  random: Random,
): Record<string, string | undefined> {
  const names = Object.keys(files);
  if (names.length === 0) return original;
  const longest = names.reduce((a, b) => (files[a].length >= files[b].length ? a : b));
  const name = random.chance(0.5) ? longest : random.pick(names);
  const elsewhere = `${random.pick(['', 'prod/', 'templates/'])}${random.pick(['a', 'z', 'values'])}.yaml`;
  if (random.chance(0.65)) return { [name]: (random.chance(0.7) ? reworked : mistyped)(files[name], random) };
  return random.pick<() => Record<string, string | undefined>>([
    () => original,
    () => ({ [name]: original[name] }),
    () => ({ [name]: undefined }),
    () => ({ [name]: undefined, [elsewhere]: files[name] }),
    () => ({ [elsewhere]: reworked(files[name], random) }),
    () => Object.fromEntries(random.some(Object.entries(anyWorkspace(random)), 1, 1)),
  ])();
}
