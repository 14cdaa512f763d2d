import { commentText } from '../../analysis/lifetimes/comment';
import { dayAfter } from '../../analysis/lifetimes/dates';
import { mayBeSupplied, recordOf } from '../../analysis/lifetimes/record';
import type { Cluster } from '../../model/cluster';
import { groupBy, unique } from '../../model/collections';
import type { Exception } from '../../model/exception';
import type { Fix, Target } from '../../model/finding';
import { perObject } from '../../model/memo';
import type { Node } from '../../model/node';
import { RECORD_FIELDS, type RecordField, type Settings } from '../../model/settings';
import { listOf } from '../../model/wording';
import { readExceptions } from '../../plugin/engines';
import { leadOf } from '../../text/layout';
import type { Rule } from '../rule';
import { recordsIn, type Recorded } from './records';

const NOUNS: Readonly<Record<RecordField, string>> = {
  reason: 'reason',
  owner: 'owner',
  ticket: 'ticket',
  expires: 'end date',
};
const PLACEHOLDER = 'TODO';
const USUAL_FIELDS = ['reason', 'owner', 'expires'] as const;
const USUAL_DAYS = 90;

export const missingRecord: Rule = {
  id: 'lifetime-missing-record',
  severity: 'hint',
  summary: 'An exception does not say why it exists, whose it is or when it ends',
  *check(context) {
    const { cluster } = context;
    const { required: listed, maxLifetimeDays, keys } = cluster.settings.annotations;
    const required = RECORD_FIELDS.filter(
      (field) => listed.includes(field) || (field === 'expires' && maxLifetimeDays !== undefined),
    );
    // The entries of a UDS Exemption share its metadata.
    const byObject = groupBy(
      recordsIn(context),
      ({ exception }) => exception.metadata?.parent ?? exception.node,
    );
    for (const records of byObject.values()) {
      const { exception } = records[0];
      const missing = unique(records.flatMap((record) => missingIn(record, required, cluster)));
      if (missing.length === 0) continue;
      const names = listOf(
        missing.map((field) => NOUNS[field]),
        'or',
      );
      const why = required.length > 0 ? 'which the configuration requires' : 'as others here do';
      const next = exception.metadata
        ? `Annotate it with ${listOf(missing.map((field) => keys[field]))}.`
        : `Put "# ${commentText(Object.fromEntries(missing.map((field) => [field, '…'])))}" above it.`;
      const absent = missing.filter((field) => records.some((record) => !record[field]));
      yield {
        at: placeOf(exception),
        severity: required.length > 0 ? 'warning' : 'hint',
        message: `This exception records no ${names}, ${why}. ${absent.length > 0 ? next : `Replace ${PLACEHOLDER}.`}`,
        fixes: absent.length > 0 ? [insertion(exception, absent, cluster.settings)] : [],
      };
    }
  },
};

function missingIn(record: Recorded, required: readonly RecordField[], cluster: Cluster): RecordField[] {
  const { exception } = record;
  // A UDS entry without a description has a hint of its own.
  const usual =
    required.length > 0
      ? []
      : cluster.derive(customaryFields).filter((field) => field !== 'reason' || exception.form !== 'uds');
  return (required.length > 0 ? required : usual).filter((field) =>
    record[field]
      ? required.length > 0 && record[field].value === PLACEHOLDER
      : !mayBeSupplied(exception, field, cluster),
  );
}

/** Those that some exception of the cluster records. A UDS entry's description is part of its format, and shows no custom. */
function customaryFields(cluster: Cluster): RecordField[] {
  const known = fieldsRecordedUnder(cluster.settings);
  const found = new Set<RecordField>();
  for (const exception of cluster.collect(readExceptions)) {
    const fields = known.get(exception) ?? recordedFields(exception, cluster);
    known.set(exception, fields);
    for (const field of fields) found.add(field);
    if (found.size === USUAL_FIELDS.length) break;
  }
  return USUAL_FIELDS.filter((field) => found.has(field));
}

/** It outlasts a cluster, so that an edit reads only the exception that it changed. */
const fieldsRecordedUnder = perObject<Settings, WeakMap<Exception, readonly RecordField[]>>(
  () => new WeakMap(),
);

function recordedFields(exception: Exception, cluster: Cluster): RecordField[] {
  const record = recordOf(exception, cluster);
  return USUAL_FIELDS.filter((field) => record[field] && (field !== 'reason' || exception.form !== 'uds'));
}

function placeOf({ metadata, node }: Exception): Target {
  if (!metadata) return node;
  return metadata.at('name').isSet ? metadata.at('name') : { node: metadata, part: 'key' };
}

/** Never safe: placeholders that nobody has seen would pass for a record. */
function insertion(
  { metadata, node }: Exception,
  fields: readonly RecordField[],
  { today, annotations }: Settings,
): Fix {
  const end = dayAfter(today, Math.min(USUAL_DAYS, annotations.maxLifetimeDays ?? Infinity));
  const values = fields.map((field) => [field, field === 'expires' ? end : PLACEHOLDER] as const);
  const names = listOf(fields.map((field) => NOUNS[field]));
  return metadata
    ? {
        title: `Add annotations for the ${names}`,
        safe: false,
        edits: values.map(([field, value]) => ({
          op: 'set',
          at: metadata.at('annotations', annotations.keys[field]),
          value,
        })),
      }
    : {
        title: `Add a comment with the ${names}`,
        safe: false,
        edits: [{ op: 'comment', at: lineOwner(node), text: commentText(Object.fromEntries(values)) }],
      };
}

/** An element of `[a, b]` has no line of its own, so the comment goes on its list. */
function lineOwner(node: Node): Node {
  const startsLine = /^[\s-]*$/.test(leadOf(node.file.text, node.span('entry').start));
  return startsLine ? node : (node.parent ?? node);
}
