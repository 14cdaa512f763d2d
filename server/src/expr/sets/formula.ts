import { unique } from '../../model/collections';
import type { Truth } from '../../model/truth';
import { hasWildcard } from '../wildcard';
import { listed, wildcard, type Language } from './language';

/** A string that a formula speaks of. */
export interface Field {
  readonly id: string;
  /** The values to try first. It may be absent only if `undefined` is among them. */
  readonly preferred: readonly (string | undefined)[];
  /** What else it may hold: first in its usual form, and last in any that is valid. */
  readonly forms: readonly RegExp[];
  /** For a statement that cannot be looked into: what it says, as a clause. */
  readonly claim?: string;
}

export interface Atom {
  readonly field: Field;
  readonly language: Language;
  /** Whether the field is present and in the language, or the opposite. */
  readonly inside: boolean;
}

/** At least so many of the parts hold. */
export interface Count {
  readonly least: number;
  readonly parts: readonly Formula[];
}

/** It remembers what is derived from it, since one formula is part of many. */
export type Formula = (Atom | Count) & { negation?: Formula; key?: string; claims?: readonly Field[] };

export const TRUE: Formula = { least: 0, parts: [], key: 'true', claims: [] };
export const FALSE: Formula = { least: 1, parts: [], key: 'false', claims: [] };

export function isAtom(formula: Atom | Count): formula is Atom {
  return 'field' in formula;
}

export function constant(holds: boolean): Formula {
  return holds ? TRUE : FALSE;
}

export function within(field: Field, language: Language): Formula {
  return language.values?.length === 0 ? FALSE : { field, language, inside: true };
}

export function is(field: Field, ...values: readonly string[]): Formula {
  return within(field, listed(values));
}

export function like(field: Field, pattern: string): Formula {
  return /^\*+$/.test(pattern) && !field.preferred.includes(undefined)
    ? TRUE
    : within(field, wildcard(pattern));
}

export function likeOneOf(field: Field, patterns: readonly string[]): Formula {
  // The plain ones make one atom, which the solver decides in one step.
  const plain = is(field, ...patterns.filter((pattern) => !hasWildcard(pattern)));
  return anyOf(plain, ...patterns.filter(hasWildcard).map((pattern) => like(field, pattern)));
}

/** True or false, independently of all else. Statements with one key agree. */
export function opaque(key: string, claim: string): Formula {
  return is({ id: `opaque ${key}`, preferred: [undefined, 'true'], forms: [], claim }, 'true');
}

export function fromTruth(truth: Truth, claim: string): Formula {
  return typeof truth === 'boolean' ? constant(truth) : opaque(`${claim} ${truth.reason}`, claim);
}

export function countOf(wanted: number, formulas: readonly Formula[]): Formula {
  const parts = formulas.filter((part) => part !== TRUE && part !== FALSE);
  const least = wanted - formulas.filter((part) => part === TRUE).length;
  if (least <= 0 || least > parts.length) return constant(least <= 0);
  return parts.length === 1 && parts[0] ? parts[0] : { least, parts };
}

export function allOf(...parts: readonly Formula[]): Formula {
  return countOf(parts.length, parts);
}

export function anyOf(...parts: readonly Formula[]): Formula {
  return countOf(1, parts);
}

export function noneOf(...parts: readonly Formula[]): Formula {
  return allOf(...parts.map(negate));
}

export function either(condition: Formula, then: Formula, otherwise: Formula): Formula {
  return then === otherwise ? then : anyOf(allOf(condition, then), allOf(negate(condition), otherwise));
}

export function implies(condition: Formula, then: Formula): Formula {
  return anyOf(negate(condition), then);
}

export function negate(formula: Formula): Formula {
  if (formula === TRUE || formula === FALSE) return constant(formula === FALSE);
  return (formula.negation ??= isAtom(formula)
    ? { field: formula.field, language: formula.language, inside: !formula.inside, negation: formula }
    : {
        least: formula.parts.length - formula.least + 1,
        parts: formula.parts.map(negate),
        negation: formula,
      });
}

/** Formulas with one key are equal. */
export function keyOf(formula: Formula): string {
  return (formula.key ??= isAtom(formula)
    ? JSON.stringify([formula.inside, formula.field.id, formula.language.key])
    : `${formula.least}(${formula.parts.map(keyOf).sort().join()})`);
}

/** Undefined where the answer depends on an atom for which `test` gives undefined. */
export function evaluate(formula: Formula, test: (atom: Atom) => boolean | undefined): boolean | undefined {
  if (isAtom(formula)) {
    const inside = test(formula);
    return inside === undefined ? undefined : inside === formula.inside;
  }
  let [certain, possible] = [0, formula.parts.length];
  for (const part of formula.parts) {
    if (certain >= formula.least || possible < formula.least) break;
    const result = evaluate(part, test);
    if (result === true) certain++;
    if (result === false) possible--;
  }
  return certain >= formula.least ? true : possible < formula.least ? false : undefined;
}

/** The statements in it that cannot be looked into. */
export function claimsOf(formula: Formula): readonly Field[] {
  if (isAtom(formula)) return formula.field.claim === undefined ? [] : [formula.field];
  return (formula.claims ??= unique(formula.parts.flatMap(claimsOf)));
}
