import { unique, uniqueBy } from '../../model/collections';
import type { Automaton } from '../shape';
import { ACCEPT, TooComplex, type Previous, type Program } from './program';

/** A lookahead that is still open: the rest of the text must (or must not) satisfy `state`. */
interface Guard {
  readonly state: string;
  readonly negate: boolean;
}

interface Thread {
  readonly at: number;
  readonly guards: readonly Guard[];
}

interface State {
  readonly threads: readonly Thread[];
  readonly accepts: boolean;
  readonly next: Map<string, string>;
}

/** The states that no further text can leave. */
export const NEVER = 'never';
export const ALWAYS = 'always';
const MOST_WORK = 200_000;
const NO_STATE: State = { threads: [], accepts: false, next: new Map() };

/** A program made deterministic as far as it is used. Throws `TooComplex` past its budget. */
export class RegexAutomaton implements Automaton {
  readonly start: string;
  private readonly states = new Map<string, State>();
  private readonly names = new Map<string, string>();
  private work = 0;
  private representatives: string | undefined;

  constructor(readonly program: Program) {
    this.start = this.close([{ at: program.entry, guards: [] }], 'start');
  }

  get alphabet(): string {
    this.representatives ??= uniqueBy(this.edges(), (character) => this.classOf(character)).join('');
    return this.representatives;
  }

  /** Characters of one class behave alike. */
  classOf(character: string): string {
    return [...this.program.sets.values()].map((set) => Number(set.test(character))).join('');
  }

  accepts(state: string): boolean {
    return state === ALWAYS || this.stateOf(state).accepts;
  }

  step(state: string, character: string): string {
    if (state === NEVER || state === ALWAYS) return state;
    // Without the `u` flag a pattern reads UTF-16 units.
    if (character.length > 1) return this.step(this.step(state, character.charAt(0)), character.slice(1));
    const { threads, next } = this.stateOf(state);
    let target = next.get(character);
    if (target === undefined) {
      const moved = threads.flatMap((thread) => this.advance(thread, character));
      next.set(character, (target = this.close(moved, /\w/.test(character) ? 'word' : 'other')));
    }
    return target;
  }

  private stateOf(name: string): State {
    return this.states.get(name) ?? NO_STATE;
  }

  /** Latin-1, the other white space, and both sides of each wider character that the pattern spells. */
  private edges(): string[] {
    const spelt = [...this.program.sets.keys()].join('').match(/\\u[\da-f]{4}|[\u0100-\uffff]/gi) ?? [];
    const codes = spelt.map((text) => (text.length > 1 ? parseInt(text.slice(2), 16) : text.charCodeAt(0)));
    const around = [...codes, 0x2028].flatMap((code) => [code - 1, code, code + 1]);
    return unique([...Array(257).keys(), 0x2000, ...around]).map((code) => String.fromCharCode(code));
  }

  private advance({ at, guards }: Thread, character: string): Thread[] {
    const instruction = this.program.instructions[at];
    if (instruction?.op === 'read' && !instruction.set.test(character)) return [];
    const stepped = guards.map(({ state, negate }) => ({ state: this.step(state, character), negate }));
    return guarded(instruction?.op === 'read' ? instruction.next : ACCEPT, stepped);
  }

  /** Follows every instruction that reads nothing, and names the state that results. */
  private close(pending: Thread[], previous: Previous): string {
    const seen = new Set<string>();
    const waiting = new Map<string, Thread>();
    for (let thread = pending.pop(); thread; thread = pending.pop()) {
      if (++this.work > MOST_WORK) throw new TooComplex();
      const { at, guards } = thread;
      const key = [at, ...guards.map(keyOf)].join();
      const instruction = this.program.instructions[at];
      if (seen.has(key) || !instruction) continue;
      seen.add(key);
      if (at === ACCEPT && guards.length === 0) return ALWAYS;
      if (instruction.op === 'fork') pending.push(...instruction.targets.map((to) => ({ at: to, guards })));
      else if (instruction.op === 'after') {
        if (instruction.previous.includes(previous)) pending.push({ at: instruction.next, guards });
      } else if (instruction.op === 'ahead') {
        const state = this.close([{ at: instruction.body, guards: [] }], previous);
        pending.push(...guarded(instruction.next, [...guards, { state, negate: instruction.negate }]));
      } else waiting.set(key, thread);
    }
    return waiting.size === 0 ? NEVER : this.intern(waiting);
  }

  private intern(waiting: ReadonlyMap<string, Thread>): string {
    const key = [...waiting.keys()].sort().join(' ');
    const known = this.names.get(key);
    if (known !== undefined) return known;
    const name = String(this.names.size);
    const threads = [...waiting.values()];
    const accepts = threads.some(
      ({ at, guards }) =>
        at === ACCEPT && guards.every(({ state, negate }) => this.accepts(state) !== negate),
    );
    this.names.set(key, name);
    this.states.set(name, { threads, accepts, next: new Map() });
    return name;
  }
}

function keyOf({ state, negate }: Guard): string {
  return (negate ? '!' : '=') + state;
}

/** The thread without its settled guards, or none if one has failed. */
function guarded(at: number, guards: readonly Guard[]): Thread[] {
  if (guards.some(({ state, negate }) => state === (negate ? ALWAYS : NEVER))) return [];
  const open = guards.filter(({ state }) => state !== ALWAYS && state !== NEVER);
  return [{ at, guards: uniqueBy(open, keyOf).sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)) }];
}
