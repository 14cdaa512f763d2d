import type { Cluster } from '../../model/cluster';
import type { Node } from '../../model/node';
import type { RecordField } from '../../model/settings';
import { display, isUnknown } from '../../model/unknown';
import { commentNotes, type Note } from './comment';
import { earliest, fromNote, type Expiry } from './expiry';
import { LIFETIME_SOURCES, type ExpiryField, type RecordHolder } from './source';

/** Why something exists, whose it is, and until when. */
export interface ExceptionRecord {
  readonly reason: Note | undefined;
  readonly owner: Note | undefined;
  readonly ticket: Note | undefined;
  /** The first to come of `expiries`. */
  readonly expires: Expiry | undefined;
  readonly expiries: readonly Expiry[];
}

/** Keys in common use that do not end in the field's name. */
const OTHER_KEYS: Readonly<Record<RecordField, RegExp | undefined>> = {
  reason: /^policies\.kyverno\.io\/description$/,
  owner: /(^|\/)approved-by$/,
  ticket: undefined,
  expires: /(^|\/)(exception-)?expires-at$/,
};

export function recordOf(subject: RecordHolder, cluster: Cluster): ExceptionRecord {
  const { node, form } = subject;
  const comments = takesComment(subject) ? commentNotes(node) : {};
  const annotations = subject.metadata?.at('annotations').entries() ?? [];
  const annotated = (field: RecordField): Note | undefined =>
    annotationNote(annotations, form, field, cluster);
  const ofEntry = (key: string): Note | undefined => (form === 'uds' ? noteAt(node.at(key)) : undefined);
  const lastDay = comments.expires ?? annotated('expires');
  const expiries = [
    ...expiryFieldsOf(subject).flatMap((field) => {
      const note = noteAt(field.at);
      return note ? field.read(note, cluster) : [];
    }),
    ...(lastDay ? [fromNote(lastDay)] : []),
  ];
  return {
    reason: comments.reason ?? ofEntry('description') ?? annotated('reason') ?? ofEntry('title'),
    owner: comments.owner ?? annotated('owner'),
    ticket: comments.ticket ?? annotated('ticket'),
    expires: earliest(expiries, cluster.settings.today),
    expiries,
  };
}

/** Whether a template may supply what the files do not show. */
export function mayBeSupplied(subject: RecordHolder, field: RecordField, cluster: Cluster): boolean {
  const { node, metadata, form } = subject;
  const places = [
    node,
    metadata?.at('annotations', cluster.settings.annotations.keys[field]),
    ...(field === 'expires' ? expiryFieldsOf(subject).map(({ at }) => at) : []),
    field === 'reason' && form === 'uds' ? node.at('description') : undefined,
  ];
  return places.some((place) => isUnknown(place?.value));
}

/** An object has annotations for this; an entry inside one has only its comment to itself. */
function takesComment({ form }: RecordHolder): boolean {
  return form !== 'kyverno-legacy' && form !== 'kyverno-cel';
}

/** The best of: the configured key, the field's name under any prefix, and then the other keys. */
function annotationNote(
  annotations: readonly [key: string, at: Node][],
  form: RecordHolder['form'],
  field: RecordField,
  cluster: Cluster,
): Note | undefined {
  const tests = [
    (key: string) => key === cluster.settings.annotations.keys[field],
    (key: string) => key === field || key.endsWith(`/${field}`),
    // A policy's description says what it forbids, not why something is left out of it.
    (key: string) => form !== undefined && OTHER_KEYS[field]?.test(key) === true,
  ];
  for (const test of tests)
    for (const [key, at] of annotations) {
      const note = test(key) ? noteAt(at) : undefined;
      if (note) return note;
    }
  return undefined;
}

/** Only what is written: below a hole, every key seems to be there. */
function noteAt(at: Node): Note | undefined {
  const value = typeof at.value === 'number' ? String(at.value) : at.text;
  if (value === undefined || display(value).trim() === '') return undefined;
  if (isUnknown(value))
    return at.parent?.entries().some(([key]) => key === at.step) ? { value, at } : undefined;
  return { value: value.trim(), at };
}

function expiryFieldsOf(subject: RecordHolder): ExpiryField[] {
  return LIFETIME_SOURCES.all.flatMap((source) => source.expiryFields?.(subject) ?? []);
}
