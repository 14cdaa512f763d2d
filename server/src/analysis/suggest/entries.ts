import { findBreaches, objectPath, subjectOf } from '../../engines/kyverno/pod-security/breaches';
import { groupBy, uniqueBy } from '../../model/collections';
import { display, type Text } from '../../model/unknown';
import { asText, formatPath, get, type ValueMap } from '../../model/value';
import type { Need } from './needs';
import { wildcardFor } from './patterns';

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
export function excuseOf({ request, violation }: Need): Excuse | undefined {
  const { control, check, path = [], source } = violation;
  if (control === undefined || check === undefined) return undefined;
  const subject = subjectOf(request, source?.at('validate', 'podSecurity'));
  const breach = findBreaches(subject, [check]).find(
    (each) => formatPath(objectPath(request, each.path)) === formatPath(path),
  );
  if (!breach) return undefined;
  const container = subject.containers.find((each) =>
    each.path.every((step, at) => breach.path[at] === step),
  );
  const image = container && (asText(get(container.value, 'image')) ?? '');
  return { controlName: control, restrictedField: breach.field, image, values: breach.badValues };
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
