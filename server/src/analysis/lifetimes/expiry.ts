import { kyvernoHas } from '../../engines/kyverno/installation';
import { SINCE } from '../../engines/kyverno/versions';
import type { Cluster } from '../../model/cluster';
import type { Node } from '../../model/node';
import type { Settings } from '../../model/settings';
import type { Truth } from '../../model/truth';
import { isUnknown } from '../../model/unknown';
import type { Note } from './comment';
import { dayAt, dayOf, daysUntil, DAY_MS } from './dates';
import { parseTtl } from './ttl';

export interface Expiry extends Note {
  /** `note`: an annotation or comment. `label`: Kyverno's TTL. `field`: a CEL exception's `expiresAt`. */
  readonly source: 'note' | 'label' | 'field';
  readonly day: string | undefined;
  /** Without a day: how long it lasts from its creation, or Infinity for "never". */
  readonly lastsDays?: number;
  /** Whether the cluster ends the exception then. */
  readonly enforced: Truth;
  /** What happens then, as a clause. */
  readonly effect: string;
}

export type ExpiryState = 'expired' | 'soon' | 'later';

const NEVER = /^(never|none|permanent|indefinite(ly)?)$/i;

export function fromNote(note: Note): Expiry {
  const text = isUnknown(note.value) ? '' : note.value;
  const lastsDays = NEVER.test(text) ? Infinity : undefined;
  return {
    ...note,
    source: 'note',
    day: dayOf(text),
    lastsDays,
    enforced: false,
    effect: 'the cluster ignores this date',
  };
}

export function fromField(note: Note, cluster: Cluster): Expiry {
  const enforced = kyvernoHas(cluster, 'celExpiresAt');
  const effect = enforced
    ? 'Kyverno drops the exception when it next compiles the policy'
    : `Kyverno knows expiresAt only from ${SINCE.celExpiresAt} on`;
  return {
    ...note,
    source: 'field',
    day: isUnknown(note.value) ? undefined : dayOf(note.value),
    enforced,
    effect,
  };
}

export function fromLabel(note: Note, metadata: Node): Expiry {
  const ttl = isUnknown(note.value) ? undefined : parseTtl(note.value);
  const base = { ...note, source: 'label', day: undefined } as const;
  if (!ttl && !isUnknown(note.value))
    return { ...base, enforced: false, effect: 'Kyverno cannot read this label' };
  const labelled = {
    ...base,
    enforced: true,
    effect: "Kyverno's cleanup controller deletes it, if it is allowed to",
  };
  if (!ttl) return labelled;
  if ('day' in ttl) return { ...labelled, day: ttl.day };
  const created = Date.parse(metadata.at('creationTimestamp').string ?? '');
  return { ...labelled, day: dayAt(created + ttl.milliseconds), lastsDays: ttl.milliseconds / DAY_MS };
}

/** Undefined for one that cannot be read, or that a template writes. A duration is taken to start today. */
export function daysLeft({ day, lastsDays }: Expiry, today: string): number | undefined {
  return day === undefined ? lastsDays : daysUntil(day, today);
}

/** A date before a duration, whose start is not known. */
export function earliest(expiries: readonly Expiry[], today: string): Expiry | undefined {
  const dated = expiries.filter(({ day }) => day !== undefined);
  const left = (expiry: Expiry): number =>
    Math.min(daysLeft(expiry, today) ?? Infinity, Number.MAX_SAFE_INTEGER);
  return (dated.length > 0 ? dated : expiries).toSorted((a, b) => left(a) - left(b))[0];
}

/** An exception holds through the whole of its last day. */
export function stateOf({ day }: Expiry, { today, annotations }: Settings): ExpiryState | undefined {
  if (day === undefined) return undefined;
  const left = daysUntil(day, today);
  return left < 0 ? 'expired' : left <= annotations.expiresSoonDays ? 'soon' : 'later';
}
