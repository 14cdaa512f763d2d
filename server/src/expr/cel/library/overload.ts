import type { Type } from '../types';
import type { Result } from '../values';

export interface Overload {
  /** Called as `first.name(rest…)`. */
  readonly isMethod: boolean;
  readonly parameters: readonly Type[];
  readonly result: Type;
  /** Gets arguments of the declared kinds, with no hole in them unless `takesHoles`. */
  readonly run: (...args: never[]) => Result;
  readonly takesHoles?: boolean;
  /** Takes its one parameter any number of times. */
  readonly isVariadic?: boolean;
}

export interface CelFunction {
  /** One sentence, for completion and hover. */
  readonly about: string;
  readonly overloads: readonly Overload[];
}

export type Library = Readonly<Record<string, CelFunction>>;

export function define(about: string, ...overloads: Overload[]): CelFunction {
  return { about, overloads };
}

/** `parameters` are types with spaces between them. */
export function fn(parameters: string, result: Type, run: Overload['run']): Overload {
  return { isMethod: false, parameters: parameters ? parameters.split(' ') : [], result, run };
}

export function method(parameters: string, result: Type, run: Overload['run']): Overload {
  return { ...fn(parameters, result, run), isMethod: true };
}

export function withHoles(overload: Overload): Overload {
  return { ...overload, takesHoles: true };
}
