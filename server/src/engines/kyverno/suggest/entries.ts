import type { Need } from '../../../analysis/suggest/need';
import { wildcardFor } from '../../../analysis/suggest/patterns';
import {
  findViolations,
  objectPath,
  subjectOf,
  type FieldViolation,
} from '../../../kubernetes/pod-security/field-violations';
import { groupBy, unique, uniqueBy } from '../../../model/collections';
import { perObject } from '../../../model/memo';
import type { Node } from '../../../model/node';
import { display, isUnknown, type Text } from '../../../model/unknown';
import { asText, formatPath, get, type Json, type ValueMap } from '../../../model/value';
import type { Request } from '../../../model/workload';
import { patternFor } from '../evaluate/pod-security/images';

/** One error of a `podSecurity` rule, in the terms of an entry. */
export interface Excuse {
  readonly controlName: string;
  readonly restrictedField: string;
  /** Undefined for a field of the Pod. */
  readonly image: Text | undefined;
  readonly values: readonly Text[];
}

/** `restrictedField` demands values. This one matches none, so only an error without a value is excused. */
export const NO_VALUE = '';

/** Undefined for what only skipping the whole rule can waive. */
export function excuseOf(need: Need): Excuse | undefined {
  const { request, violation } = need;
  const { control, check, path = [], source } = violation;
  if (control === undefined || check === undefined) return undefined;
  const fieldViolation = violationsByPlace(request)(source).get(`${check} ${formatPath(path)}`);
  if (!fieldViolation) return undefined;
  return {
    controlName: control,
    restrictedField: fieldViolation.field,
    image: imageOf(need),
    values: fieldViolation.badValues,
  };
}

/** A workload has a need for each container, so its checks are run once for them all. */
const violationsByPlace = perObject((request: Request) => {
  const known = new Map<Node | undefined, ReadonlyMap<string, FieldViolation>>();
  return (rule: Node | undefined): ReadonlyMap<string, FieldViolation> => {
    const found =
      known.get(rule) ??
      new Map(
        findViolations(subjectOf(request, rule?.at('validate', 'podSecurity')))
          .reverse()
          .map((each) => [`${each.check} ${formatPath(objectPath(request, each.path))}`, each]),
      );
    known.set(rule, found);
    return found;
  };
});

/** As the policy sees it, after every mutation. Undefined for a field of the Pod. */
function imageOf({
  request: { object, podPath = [] },
  violation: { container, path = [] },
}: Need): Text | undefined {
  if (container === undefined) return undefined;
  // Below the Pod come `spec`, the list and the position.
  return asText(get(object, ...path.slice(0, podPath.length + 3), 'image')) ?? '';
}

/** Undefined also where a template writes it. */
export function knownImageOf(need: Need): string | undefined {
  const image = imageOf(need);
  return typeof image === 'string' ? image : undefined;
}

/** What an entry's `values` is compared with. */
export function knownValuesOf(need: Need): string[] {
  return excuseOf(need)?.values.filter((value) => typeof value === 'string') ?? [];
}

/** The short form, for quick fixes: whole controls, for any tag of the images. Undefined where it cannot say it. */
export function controlEntries(needs: readonly Need[]): Json[] | undefined {
  const isSayable = (need: Need): boolean =>
    need.violation.control !== undefined && !isUnknown(imageOf(need));
  if (needs.length === 0 || !needs.every(isSayable)) return undefined;
  const groups = groupBy(
    needs,
    ({ violation }) => `${violation.control} ${violation.container === undefined}`,
  );
  return [...groups.values()].map((group): Json => {
    const controlName = group[0].violation.control ?? '';
    const images = unique(group.flatMap((need) => knownImageOf(need) ?? []).map(patternFor));
    return images.length > 0 ? { controlName, images } : { controlName };
  });
}

/**
 * Each field of each image gets exactly one entry: Kyverno strikes out an error for every entry that fits, without
 * comparing values, so a second entry would excuse a value that nobody listed.
 */
export function pinnedEntries(excuses: readonly Excuse[]): ValueMap[] {
  const perImage = [
    ...groupBy(excuses, (each) => `${placeOf(each)} ${display(each.image ?? '')}`).values(),
  ].map((group) => ({ ...group[0], values: sorted(group.flatMap(({ values }) => values)) }));
  const alike = groupBy(perImage, (each) => JSON.stringify([placeOf(each), each.values.map(display)]));
  return [...alike.values()].map((group) => {
    const [{ controlName, restrictedField, values }] = group;
    const images = group.flatMap(({ image }) => (image === undefined ? [] : [wildcardFor(image)]));
    return {
      controlName,
      ...(images.length > 0 && { images }),
      restrictedField,
      values: values.length > 0 ? values.map(wildcardFor) : [NO_VALUE],
    };
  });
}

export function placeOf({ controlName, restrictedField }: Excuse): string {
  return `${controlName} ${restrictedField}`;
}

function sorted(values: readonly Text[]): Text[] {
  return uniqueBy(values, display).sort((a, b) =>
    display(a).localeCompare(display(b), 'en', { numeric: true }),
  );
}
