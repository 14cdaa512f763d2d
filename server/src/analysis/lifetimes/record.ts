import { TTL_LABEL } from '../../engines/kyverno/permissions/needs';
import type { Cluster } from '../../model/cluster';
import type { Exception } from '../../model/exception';
import type { Node } from '../../model/node';
import type { RecordField } from '../../model/settings';
import { display, isUnknown } from '../../model/unknown';
import { commentNotes, type Note } from './comment';
import { earliest, fromField, fromLabel, fromNote, type Expiry } from './expiry';

/** Whatever can carry a record: an exception, or any other place with the metadata of its object. */
type Subject = Pick<Exception, 'node' | 'metadata'> & Partial<Pick<Exception, 'form'>>;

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

export function recordOf(subject: Subject, cluster: Cluster): ExceptionRecord {
  const { node, metadata, form } = subject;
  const comments = takesComment(subject) ? commentNotes(node) : {};
  const annotated = (field: RecordField): Note[] => annotationNotes(subject, field, cluster);
  const ofEntry = (key: string): Note | undefined => (form === 'uds' ? noteAt(node.at(key)) : undefined);
  const ttl = metadata && noteAt(metadata.at('labels', TTL_LABEL));
  const field = form === 'kyverno-cel' ? noteAt(node.at('spec', 'expiresAt')) : undefined;
  const expiries = [
    ...(field ? [fromField(field, cluster)] : []),
    ...(ttl ? [fromLabel(ttl, metadata, cluster)] : []),
    ...(comments.expires ? [comments.expires] : annotated('expires').slice(0, 1)).map(fromNote),
  ];
  return {
    reason: comments.reason ?? ofEntry('description') ?? annotated('reason')[0] ?? ofEntry('title'),
    owner: comments.owner ?? annotated('owner')[0],
    ticket: comments.ticket ?? annotated('ticket')[0],
    expires: earliest(expiries, cluster.settings.today),
    expiries,
  };
}

/** Whether a template may supply what the files do not show. */
export function mayBeSupplied(
  { node, metadata, form }: Subject,
  field: RecordField,
  cluster: Cluster,
): boolean {
  const places = [
    node,
    metadata?.at('annotations', cluster.settings.annotations.keys[field]),
    field === 'expires' ? metadata?.at('labels', TTL_LABEL) : undefined,
    field === 'expires' && form === 'kyverno-cel' ? node.at('spec', 'expiresAt') : undefined,
    field === 'reason' && form === 'uds' ? node.at('description') : undefined,
  ];
  return places.some((place) => isUnknown(place?.value));
}

/** An object has annotations for this; an entry inside one has only its comment to itself. */
function takesComment({ form }: Subject): boolean {
  return form !== 'kyverno-legacy' && form !== 'kyverno-cel';
}

/** Best first: the configured key, the field's name under any prefix, and then the other keys. */
function annotationNotes({ metadata, form }: Subject, field: RecordField, cluster: Cluster): Note[] {
  const annotations = metadata?.at('annotations').entries() ?? [];
  const tests = [
    (key: string) => key === cluster.settings.annotations.keys[field],
    (key: string) => key === field || key.endsWith(`/${field}`),
    // A policy's description says what it forbids, not why something is left out of it.
    (key: string) => form !== undefined && OTHER_KEYS[field]?.test(key) === true,
  ];
  return tests.flatMap((test) => annotations.flatMap(([key, at]) => (test(key) ? (noteAt(at) ?? []) : [])));
}

/** Only what is written: below a hole, every key seems to be there. */
function noteAt(at: Node): Note | undefined {
  const value = typeof at.value === 'number' ? String(at.value) : at.text;
  if (value === undefined || display(value).trim() === '') return undefined;
  if (isUnknown(value))
    return at.parent?.entries().some(([key]) => key === at.step) ? { value, at } : undefined;
  return { value: value.trim(), at };
}
