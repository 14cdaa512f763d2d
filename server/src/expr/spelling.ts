import { distance } from 'fastest-levenshtein';

/** The candidate that `word` is most likely a misspelling of, if any is close enough. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const folded = fold(word);
  let best: string | undefined;
  let bestDistance = Math.min(3, Math.max(1, Math.round(folded.length / 4))) + 1;
  for (const candidate of candidates) {
    const other = fold(candidate);
    if (candidate === word || Math.abs(other.length - folded.length) >= bestDistance) continue;
    const apart = isTransposition(folded, other) ? 1 : distance(folded, other);
    if (apart < bestDistance) [best, bestDistance] = [candidate, apart];
  }
  return best;
}

/** Case and separators are the commonest slips, so they cost nothing. */
function fold(word: string): string {
  return word.toLowerCase().replace(/[-_ ]/g, '');
}

function isTransposition(a: string, b: string): boolean {
  if (a.length !== b.length) return false;
  const at = a.split('').findIndex((character, index) => character !== b[index]);
  return at >= 0 && a.slice(0, at) + a.charAt(at + 1) + a.charAt(at) + a.slice(at + 2) === b;
}
