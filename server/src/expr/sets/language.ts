import { unique } from '../../model/collections';
import type { Truth } from '../../model/truth';
import { escapeRegex, Regex } from '../regex';
import type { Searchable } from '../regex/search';
import { hasWildcard, wildcardMatches } from '../wildcard';

/** A set of strings. */
export interface Language {
  /** Languages with one key are equal. */
  readonly key: string;
  /** All its strings, where they can be listed. */
  readonly values?: readonly string[];
  /** Characters that it may need, besides the usual ones. */
  readonly spelling: string;
  has(text: string): Truth;
  compile(): Searchable;
}

export function listed(texts: readonly string[]): Language {
  const values = unique(texts);
  const set = new Set(values);
  return {
    key: JSON.stringify(values.toSorted()),
    values,
    spelling: '',
    has: (text) => set.has(text),
    compile: () => new Regex(`^(?:${values.map(escapeRegex).join('|')})$`),
  };
}

export function wildcard(pattern: string): Language {
  if (!hasWildcard(pattern)) return listed([pattern]);
  const source = (): string =>
    escapeRegex(pattern).replace(/\\(.)/g, (escaped, sign) =>
      sign === '*' ? '[^]*' : sign === '?' ? '[^]' : escaped,
    );
  return {
    key: `*${pattern}`,
    spelling: pattern,
    has: (text) => wildcardMatches(pattern, text),
    compile: () => new Regex(`^${source()}$`),
  };
}

/** A user's pattern, searched anywhere in a text. */
export function searched(regex: Regex): Language {
  return {
    key: `/${regex.source}`,
    spelling: regex.source,
    has: (text) => regex.test(text),
    compile: () => regex,
  };
}

/** One of Carveout's own patterns, which needs no time limit. */
export function grammar(pattern: RegExp): Language {
  return {
    key: `/${pattern.source}`,
    spelling: '',
    has: (text) => pattern.test(text),
    compile: () => new Regex(pattern.source),
  };
}
