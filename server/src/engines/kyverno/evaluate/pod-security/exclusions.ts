import { sameText } from '../../../../expr/shape';
import { CONTROLS } from '../../../../kubernetes/pod-security/controls';
import {
  findViolations,
  type FieldViolation,
  type Subject,
} from '../../../../kubernetes/pod-security/field-violations';
import type { PodField } from '../../../../kubernetes/pod-security/pod';
import { sameItems } from '../../../../model/collections';
import { and, every, type Truth } from '../../../../model/truth';
import { isUnknown } from '../../../../model/unknown';
import { asText, get } from '../../../../model/value';
import { matchesAny, type LegacyException, type PodSecurityEntry } from '../../read/legacy/exceptions';

/** An entry that may be applied. One without an exception is the policy's own `exclude`. */
export interface Exclusion {
  readonly entry: PodSecurityEntry;
  readonly exception?: LegacyException;
  readonly applies: Truth;
}

/** An error that an entry finds on its probe Pod. It strikes out one real error of that field. */
export interface Claim {
  readonly exclusion: Exclusion;
  readonly probe: FieldViolation;
  readonly holds: Truth;
  /** It is only unknown whether the error exists: if it does, it is claimed. */
  readonly followsViolation: boolean;
}

const FAKE_CONTAINER: PodField = {
  value: { name: 'fake' },
  path: ['spec', 'containers', -1],
  container: 'fake',
};

export function reachesImage({ images }: PodSecurityEntry, container: PodField): Truth {
  return matchesAny(images, asText(get(container.value, 'image')) ?? '');
}

export function claimsOf(exclusion: Exclusion, subject: Subject): Claim[] {
  const { entry } = exclusion;
  const hasImages = entry.images.length > 0;
  const byImage = {
    ...subject,
    pod: undefined,
    containers: subject.containers.filter((container) => reachesImage(entry, container) !== false),
  };
  // A templated list may turn out empty, which makes it an entry for the Pod.
  const images = entry.node.at('images').value;
  const byPod = { ...subject, containers: [FAKE_CONTAINER] };
  return [
    ...(hasImages ? claimsOn(exclusion, byImage, true) : []),
    ...(!hasImages || isUnknown(images) ? claimsOn(exclusion, byPod, isUnknown(images) ? images : true) : []),
  ];
}

function claimsOn(exclusion: Exclusion, probePod: Subject, chosen: Truth): Claim[] {
  const { entry, applies } = exclusion;
  return CONTROLS.flatMap((control) => {
    const named = sameText(entry.controlName.text ?? '', control.name);
    return (named === false ? [] : findViolations(probePod, control.checks)).flatMap((probe) => {
      const container = probePod.containers.find((candidate) => candidate.container === probe.container);
      const reached = !container || container === FAKE_CONTAINER || reachesImage(entry, container);
      const fits = and(applies, chosen, named, reached, describes(entry, probe));
      return fits === false
        ? []
        : [{ exclusion, probe, holds: and(fits, probe.breaks), followsViolation: fits === true }];
    });
  });
}

/** Whether the entry's `restrictedField` and `values` allow this error. */
function describes({ restrictedField, values }: PodSecurityEntry, violation: FieldViolation): Truth {
  return and(
    restrictedField.text === undefined ||
      restrictedField.text === '' ||
      sameText(restrictedField.text, violation.field),
    values.length === 0 || every(violation.badValues, (value) => matchesAny(values, value)),
  );
}

export function isSameField({ probe }: Claim, violation: FieldViolation): boolean {
  return probe.check === violation.check && sameItems(probe.path, violation.path);
}

/**
 * Kyverno's removal: each claim takes the first error of its field, whatever the value, and the check's
 * last error moves into the gap. `hopeful` also applies the claims that are uncertain.
 */
export function strikeOut(
  violations: readonly FieldViolation[],
  claims: readonly Claim[],
  hopeful: boolean,
): Map<FieldViolation, Claim> {
  const struck = new Map<FieldViolation, Claim>();
  const lists = new Map<string, FieldViolation[]>();
  for (const claim of claims) {
    const { check } = claim.probe;
    const left = lists.get(check) ?? violations.filter((violation) => violation.check === check);
    lists.set(check, left);
    const at = choose(left, claim, hopeful);
    const [first, last] = [left[at], left.at(-1)];
    if (!first || !last) continue;
    // Errors of one field and container are alike to Kyverno, so credit the one that the entry describes.
    const counterpart =
      left.find((violation) => isSameField(claim, violation) && violation.container === first.container) ??
      first;
    left[left.indexOf(counterpart)] = first;
    left[at] = counterpart;
    struck.set(counterpart, claim);
    left[at] = left.at(-1) ?? last;
    left.pop();
  }
  return struck;
}

function choose(left: readonly FieldViolation[], claim: Claim, hopeful: boolean): number {
  const { probe, holds, followsViolation } = claim;
  if (holds !== true && !hopeful)
    return followsViolation
      ? left.findIndex((violation) => isSameField(claim, violation) && violation.breaks !== true)
      : -1;
  const anyContainer = probe.path.includes(-1);
  const fits = (violation: FieldViolation): boolean =>
    violation.field === probe.field && (anyContainer || violation.container === probe.container);
  const counterpart =
    probe.breaks === true ? -1 : left.findIndex((violation) => isSameField(claim, violation));
  const certain = hopeful ? left.findIndex((violation) => fits(violation) && violation.breaks === true) : -1;
  return [counterpart, certain, left.findIndex(fits)].find((index) => index >= 0) ?? -1;
}
