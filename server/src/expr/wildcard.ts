import type { Truth } from '../model/truth';
import { shapeOf, Unknown, type Shape, type Text } from '../model/unknown';
import { acceptsShape, canStartWith, samePart, type Automaton } from './shape';

export function hasWildcard(pattern: string): boolean {
  return pattern.includes('*') || pattern.includes('?');
}

/** What every match starts with. */
export function literalPrefix(pattern: string): string {
  const wildcard = pattern.search(/[*?]/);
  return wildcard < 0 ? pattern : pattern.slice(0, wildcard);
}

/** Kyverno's wildcard: anchored, `*` is any run of characters and `?` exactly one. Never backtracks far. */
export function wildcardMatches(pattern: string, text: string): boolean {
  if (!hasWildcard(pattern)) return pattern === text;
  let p = 0;
  let star = -1;
  for (let t = 0, resume = 0; t < text.length;) {
    if (pattern[p] === '*') {
      star = p++;
      resume = t;
    } else if (pattern[p] === '?' || pattern[p] === text[t]) {
      t += pattern[p++] === '?' && (text.codePointAt(t) ?? 0) > 0xffff ? 2 : 1;
    } else if (star >= 0) {
      p = star + 1;
      t = ++resume;
    } else return false;
  }
  while (pattern[p] === '*') p++;
  return p === pattern.length;
}

/** The same, where the pattern or the text is only partly known. */
export function matchWildcard(pattern: Text, text: Text): Truth {
  if (typeof pattern === 'string') {
    if (typeof text === 'string') return wildcardMatches(pattern, text);
    const shape = shapeOf(text);
    if (shape.every((part) => typeof part === 'string')) return wildcardMatches(pattern, shape.join(''));
    const prefix = literalPrefix(pattern);
    if (!canStartWith(shape, prefix, pattern === prefix)) return false;
    // Nearly every real pattern is a name or a name and a star, and those need no automaton.
    if (pattern === prefix) return text;
    if (pattern === `${prefix}*`) return text.prefix.startsWith(prefix) || text;
    return acceptsShape(wildcardAutomaton(pattern), text);
  }
  if (matchesAfterSharedHoles(shapeOf(pattern), shapeOf(text))) return true;
  const widest = shapeOf(pattern).map((part) => (typeof part === 'string' ? part : '*'));
  return matchWildcard(widest.join(''), text) === false ? false : pattern;
}

/** `{{ .Release.Name }}-*` matches `{{ .Release.Name }}-web`, whatever the release is called. */
function matchesAfterSharedHoles(pattern: Shape, text: Shape): boolean {
  const shared = pattern.findLastIndex((part) => typeof part !== 'string') + 1;
  if (!pattern.slice(0, shared).every((part, index) => samePart(part, text[index]))) return false;
  const rest = pattern[shared] ?? '';
  const tail = new Unknown('', 'template', { shape: text.slice(shared) });
  return typeof rest === 'string' && matchWildcard(rest, tail) === true;
}

/** States are the sets of positions that the pattern may have reached. */
function wildcardAutomaton(pattern: string): Automaton {
  const tokens = [...pattern];
  const encode = (positions: readonly number[]): string => {
    const closed = new Set(positions);
    for (const position of closed) if (tokens[position] === '*') closed.add(position + 1);
    // Once a star is reached, no earlier position can match more than it does.
    const lastStar = Math.max(0, ...[...closed].filter((position) => tokens[position] === '*'));
    return [...closed]
      .filter((position) => position >= lastStar)
      .sort((a, b) => a - b)
      .join();
  };
  const decode = (state: string): number[] => (state ? state.split(',').map(Number) : []);
  return {
    start: encode([0]),
    alphabet: pattern.replace(/[*?]/g, ''),
    step: (state, character) =>
      encode(
        decode(state).flatMap((position) => {
          const token = tokens[position];
          return token === '*' ? [position] : token === '?' || token === character ? [position + 1] : [];
        }),
      ),
    accepts: (state) => decode(state).includes(tokens.length),
  };
}
