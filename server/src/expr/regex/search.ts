import { uniqueBy } from '../../model/collections';
import { Unknown } from '../../model/unknown';
import { ALWAYS, NEVER, type RegexAutomaton } from './automaton';
import { TooComplex, type Reading } from './program';
import type { Regex } from './regex';

/** A `Regex`, or something that reads a text through one. */
export interface Searchable extends Pick<Regex, 'test'> {
  automaton(reading: Reading): Pick<RegexAutomaton, 'start' | 'step' | 'accepts' | 'classOf'>;
}

interface Wanted {
  readonly matching: readonly Searchable[];
  readonly missing?: readonly Searchable[];
  /** The characters to build from, the most readable first. */
  readonly alphabet: string;
}

const MOST_STATES = 5000;

/**
 * The shortest text that matches all of some patterns and none of others; undefined if there is none.
 * So `a` lies within `b` when nothing matches `a` and misses `b`.
 */
export function findText(wanted: Wanted): string | undefined | Unknown {
  const { matching, missing = [] } = wanted;
  try {
    const found = search(wanted);
    const holds = (text: string): boolean =>
      matching.every((regex) => regex.test(text) === true) &&
      missing.every((regex) => regex.test(text) === false);
    if (found === undefined || holds(found)) return found;
    return new Unknown('a pattern looks behind, refers back or is too slow', 'unsupported');
  } catch (error) {
    if (!(error instanceof TooComplex)) throw error;
    return new Unknown('the patterns are too complex to compare', 'limit');
  }
}

function search({ matching, missing = [], alphabet }: Wanted): string | undefined {
  const automata = [
    ...matching.map((regex) => regex.automaton('may')),
    ...missing.map((regex) => regex.automaton('must')),
  ];
  const characters = uniqueBy(alphabet, (character) => automata.map((one) => one.classOf(character)).join());
  const start = automata.map((automaton) => ({ automaton, state: automaton.start }));
  const queue = [{ text: '', runs: start }];
  const seen = new Set<string>();
  const isWanted = (index: number): boolean => index < matching.length;
  for (const { text, runs } of queue) {
    if (runs.every(({ automaton, state }, index) => automaton.accepts(state) === isWanted(index)))
      return text;
    if (seen.size > MOST_STATES) throw new TooComplex();
    for (const character of characters) {
      const next = runs.map(({ automaton, state }) => ({
        automaton,
        state: automaton.step(state, character),
      }));
      const key = next.map(({ state }) => state).join();
      if (seen.has(key) || next.some(({ state }, index) => state === (isWanted(index) ? NEVER : ALWAYS)))
        continue;
      seen.add(key);
      queue.push({ text: text + character, runs: next });
    }
  }
  return undefined;
}
