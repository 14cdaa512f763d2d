import { sameText } from '../../../expr/shape';
import type { Settings } from '../../../model/settings';
import type { Truth } from '../../../model/truth';
import { display, isUnknown, Unknown } from '../../../model/unknown';
import { asList, asText, get, type Path, type Value, type ValueMap } from '../../../model/value';

/** A field that breaks a policy, or may. */
export interface Offence {
  readonly container: string | undefined;
  readonly path: Path;
  readonly value: Value | undefined;
  readonly holds: Truth;
  /** Completes the field's name: `must not be true`. */
  readonly demand: string;
}

export type Check = (object: ValueMap, settings: Settings) => Offence[];

/** A part of the request's object. */
export interface Place {
  readonly container: string | undefined;
  readonly path: Path;
  readonly value: Value | undefined;
}

/** A field that a mutation may or may not have written. */
export class MaybeMutated extends Unknown {
  constructor(
    doubt: Unknown,
    readonly written: Value | undefined,
    readonly mutated: Value | undefined,
    /** Wherever the mutation is skipped, its policy is waived too. */
    readonly waivedIfSkipped: boolean,
  ) {
    super(doubt.reason, doubt.cause);
  }
}

/** The place as the policy that mutates it has to judge it. */
export function settled(place: Place): Place {
  const { value } = place;
  return value instanceof MaybeMutated && value.waivedIfSkipped ? { ...place, value: value.mutated } : place;
}

export function placeIn(object: ValueMap, ...path: Path): Place {
  return { container: undefined, path, value: get(object, ...path) };
}

export function below({ container, path, value }: Place, ...steps: Path): Place {
  return { container, path: [...path, ...steps], value: get(value, ...steps) };
}

export function itemsOf(place: Place): Place[] {
  return asList(place.value).map((value, index) => ({ ...place, path: [...place.path, index], value }));
}

export function containersOf(
  pod: ValueMap,
  lists = ['containers', 'initContainers', 'ephemeralContainers'],
): Place[] {
  return lists
    .flatMap((list) => itemsOf(placeIn(pod, 'spec', list)))
    .map((place) => ({ ...place, container: display(asText(get(place.value, 'name')) ?? '') }));
}

/** The security context of the Pod and of each container. */
export function contextsOf(pod: ValueMap): Place[] {
  return [placeIn(pod, 'spec'), ...containersOf(pod)].map((place) => below(place, 'securityContext'));
}

/** A test of a known value, in three values. Null reads as absent. */
export function whether(value: Value | undefined, test: (known: Value | undefined) => Truth): Truth {
  if (value instanceof MaybeMutated) {
    const [skipped, applied] = [whether(value.written, test), whether(value.mutated, test)];
    return skipped === applied ? applied : value.opaque;
  }
  return isUnknown(value) ? value : test(value ?? undefined);
}

export function equals(value: Value | undefined, wanted: string | number | boolean): Truth {
  const hasShape = isUnknown(value) && value.shape !== undefined;
  if (hasShape && typeof wanted === 'string') return sameText(value, wanted);
  return whether(value, (known) => known === wanted);
}

export function isSet(value: Value | undefined): Truth {
  return whether(value, (known) => known !== undefined);
}

/** Set, not empty, and none of the allowed values. */
export function isOtherThan(value: Value | undefined, ...allowed: readonly Value[]): Truth {
  return whether(value, (known) => known !== undefined && known !== '' && !allowed.includes(known));
}

export function offence(place: Place, holds: Truth, demand: string): Offence[] {
  return holds === false ? [] : [{ ...place, holds, demand }];
}
