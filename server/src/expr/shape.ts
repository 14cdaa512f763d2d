import type { Truth } from '../model/truth';
import { shapeOf, type Gap, type Shape, type Text, type Unknown } from '../model/unknown';

/** A deterministic matcher whose states are strings, so that sets of them can be compared. */
export interface Automaton {
  readonly start: string;
  /** One of each sort of character that it tells apart, to stand in for a gap that may hold anything. */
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
  const characters = [...new Set(gap.alphabet ?? automaton.alphabet + OTHER_CHARACTER)];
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
  if (typeof left === 'string') return typeof right === 'string' ? left === right : equalsShape(left, right);
  if (typeof right === 'string') return equalsShape(right, left);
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

/** Whether some string of the shape starts with `text`; if `whole`, whether one is `text`. */
export function canStartWith(shape: Shape, text: string, whole: boolean): boolean {
  let offsets = [0];
  for (const part of shape) {
    const next = new Set<number>();
    for (const offset of offsets) {
      if (typeof part === 'string') {
        if (!whole && part.startsWith(text.slice(offset))) return true;
        if (text.startsWith(part, offset)) next.add(offset + part.length);
        continue;
      }
      for (let end = offset; end - offset <= part.max; end++) {
        if (end - offset >= part.min) next.add(end);
        if (end === text.length && !whole) return true;
        if (end === text.length || part.alphabet?.includes(text.charAt(end)) === false) break;
      }
    }
    offsets = [...next];
  }
  return offsets.includes(text.length);
}

function equalsShape(text: string, other: Unknown): Truth {
  return canStartWith(shapeOf(other), text, true) && other;
}
