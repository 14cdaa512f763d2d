import { groupBy, unique } from '../../../model/collections';
import type { Violation } from '../../../model/decision';
import { isList, type Json } from '../../../model/value';
import type { Workload } from '../../../model/workload';
import { patternFor } from './images';

/** A violation of a workload, which an exception is to waive. */
export interface Need {
  readonly workload: Workload;
  readonly violation: Violation;
}

/** Undefined for a pod-level violation, and for an image that a template writes. */
export function imageOf({ workload, violation }: Need): string | undefined {
  const image = workload.containers.find(({ name }) => name === violation.container)?.image;
  return typeof image === 'string' ? image : undefined;
}

export function valuesOf({ violation: { value } }: Need): string[] {
  return (isList(value) ? value : [value]).flatMap((item) =>
    typeof item === 'object' || item === undefined ? [] : String(item),
  );
}

/** One `podSecurity` entry for each control and level. Undefined where entries cannot say it. */
export function entriesFor(needs: readonly Need[]): Json[] | undefined {
  const isSayable = (need: Need): boolean =>
    need.violation.control !== undefined &&
    (need.violation.container === undefined || imageOf(need) !== undefined);
  if (needs.length === 0 || !needs.every(isSayable)) return undefined;
  const groups = groupBy(
    needs,
    ({ violation }) => `${violation.control} ${violation.container === undefined}`,
  );
  return [...groups.values()].map((group): Json => {
    const controlName = group[0].violation.control ?? '';
    const images = unique(group.flatMap((need) => imageOf(need) ?? []).map(patternFor));
    return images.length > 0 ? { controlName, images } : { controlName };
  });
}
