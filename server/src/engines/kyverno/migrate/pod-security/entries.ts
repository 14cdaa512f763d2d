// A CEL exception has two plain lists, and Kyverno joins those of all that match. So that a value stays tied to
// its field and its images, a podSecurity entry travels whole, as one element of `allowedValues`.
import { APPARMOR_ANNOTATION, controlNamed } from '../../../../kubernetes/pod-security/controls';
import { unique } from '../../../../model/collections';
import type { PodSecurityEntry } from '../../read/legacy/exceptions';
import { Obstacle, requireKeys } from '../obstacle';
import type { Source } from '../source';

/** What makes a CEL exception partial. */
export interface Allowance {
  readonly field: 'images' | 'allowedValues';
  readonly values: readonly string[];
}

/** Lifts a whole policy. Before Kyverno 1.19, an exception without lists is cancelled by any that has one. */
export const EVERYTHING: Allowance = { field: 'allowedValues', values: ['*'] };

export interface Entry {
  readonly control: string;
  readonly field: string;
  readonly values: readonly string[];
  readonly images: readonly string[];
}

export function readEntry({ node, controlName, restrictedField }: PodSecurityEntry, source: Source): Entry {
  requireKeys(node, 'controlName', 'images', 'restrictedField', 'values');
  const control = source.fixed(controlName);
  if (!controlNamed(control)) throw new Obstacle(controlName, 'This is no control. Correct it first.');
  const field = restrictedField.isSet ? source.fixed(restrictedField) : '';
  const [values = [], images = []] = ['values', 'images'].map((key) => source.fixedList(node.at(key)));
  if ([field, ...values, ...images].some((text) => /[,|]|\\E|^-$/.test(text)) || field === '*')
    throw new Obstacle(node, 'A comma or a bar in it would be read as a separator. Rewrite it by hand.');
  if (field.includes(APPARMOR_ANNOTATION) && /[\d*]/.test(field))
    throw new Obstacle(
      restrictedField,
      'Kyverno masks the digits of this key, and CEL cannot. Rewrite it by hand.',
    );
  return { control, field, values, images };
}

/** `Capabilities | spec.containers[*].securityContext.capabilities.add | NET_RAW,NET_ADMIN | nginx:*` */
export function entryText({ control, field, values, images }: Entry): string {
  // A list of one empty string is no missing list: it excuses only an error without a value.
  const listed = (texts: readonly string[], none: string): string => (texts.length > 0 ? texts.join() : none);
  return [control, field || '*', listed(values, '*'), listed(images, '-')].join(' | ');
}

/** `images` says the same in the commonest case: whole controls, for one list of images. */
export function allowanceOfEntries(entries: readonly Entry[]): Allowance {
  const [first] = entries;
  const isByImage =
    first !== undefined &&
    first.images.length > 0 &&
    entries.every(
      ({ field, values, images }) =>
        field === '' && values.length === 0 && images.join() === first.images.join(),
    );
  return isByImage && unique(entries.map(({ control }) => control)).length === entries.length
    ? { field: 'images', values: first.images }
    : { field: 'allowedValues', values: entries.map(entryText) };
}
