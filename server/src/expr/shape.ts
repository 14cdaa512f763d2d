import type { Truth } from '../model/truth';
import { shapeOf, type Gap, type Text, type Unknown } from '../model/unknown';

/** A deterministic matcher whose states are strings, so that sets of them can be compared. */
export interface Automaton {
  readonly start: string;
  /** The characters that it tells apart; all others behave alike. */
  readonly alphabet: string;
  step(state: string, character: string): string;
  accepts(state: string): boolean;
}

const OTHER_CHARACTER = '\uFFFF';
const MOST_STATES = 2000;

/** Whether the automaton accepts all the strings that `text` can become (yes), none (no), or only some. */
export function acceptsShape(automaton: Automaton, text: Unknown): Truth {
  let states: ReadonlySet<string> | undefined = new Set([automaton.start]);
  for (const part of shapeOf(text)) {
    if (typeof part !== 'string') states = crossGap(automaton, states, part);
    else for (const character of part) states = advance(automaton, states, [character]);
    if (!states) return text;
  }
  const accepted = [...states].filter((state) => automaton.accepts(state)).length;
  return accepted === states.size ? true : accepted === 0 ? false : text;
}

function advance(
  automaton: Automaton,
  states: ReadonlySet<string>,
  characters: readonly string[],
): Set<string> {
  const next = new Set<string>();
  for (const state of states) for (const character of characters) next.add(automaton.step(state, character));
  return next;
}

function crossGap(automaton: Automaton, from: ReadonlySet<string>, gap: Gap): Set<string> | undefined {
  const possible = [...new Set(gap.alphabet ?? automaton.alphabet + OTHER_CHARACTER)];
  const other = possible.find((character) => !automaton.alphabet.includes(character));
  const characters = possible.filter((character) => character === other || automaton.alphabet.includes(character));
  const reached = new Set<string>();
  let frontier = from;
  for (let length = 0; length <= gap.max && frontier.size > 0; length++) {
    if (length >= gap.min) {
      frontier = new Set([...frontier].filter((state) => !reached.has(state)));
      for (const state of frontier) reached.add(state);
    }
    if (reached.size + frontier.size > MOST_STATES) return undefined;
    frontier = advance(automaton, frontier, characters);
  }
  return reached;
}

/** Equality of two texts, either of which may be partly known. */
export function sameText(left: Text, right: Text): Truth {
  if (typeof left === 'string')
    return typeof right === 'string' ? left === right : acceptsShape(exactly(left), right);
  if (typeof right === 'string') return acceptsShape(exactly(right), left);
  const [a, b] = [shapeOf(left), shapeOf(right)];
  if (a.length === b.length && a.every((part, index) => samePart(part, b[index]))) return true;
  const prefixesAgree = left.prefix.startsWith(right.prefix) || right.prefix.startsWith(left.prefix);
  const suffixesAgree = left.suffix.endsWith(right.suffix) || right.suffix.endsWith(left.suffix);
  return prefixesAgree && suffixesAgree ? left : false;
}

export function samePart(left: string | Gap, right: string | Gap | undefined): boolean {
  if (typeof left === 'string' || typeof right !== 'object') return left === right;
  return left.symbol !== undefined && left.symbol === right.symbol;
}

function exactly(text: string): Automaton {
  const characters = [...text];
  return {
    start: '0',
    alphabet: text,
    step: (state, character) =>
      characters[Number(state)] === character ? String(Number(state) + 1) : 'dead',
    accepts: (state) => Number(state) === characters.length,
  };
}
