import type { Cluster } from '../../model/cluster';
import type { Node } from '../../model/node';
import { ENGINES } from '../../plugin/engines';
import { schemaProblems } from '../../text/schema';
import { directionOf, type Change } from './change';

const CLAUSE = ' That holds where its unknown field is dropped, as it is without strict validation.';

/**
 * kubectl and Flux refuse an object with an unknown field, while Argo CD and Helm 3 may apply it without that field.
 * So a change counts if it does in either case.
 */
export function withUnknownFieldsDropped(
  strict: readonly Change[],
  sides: readonly [Cluster, Cluster],
  compare: (before: Cluster, after: Cluster) => readonly Change[],
): readonly Change[] {
  if (!sides.some((cluster) => cluster.collect(readUnknownFields).length > 0)) return strict;
  const strictOf = (subject: string): Change | undefined => strict.find((each) => each.subject === subject);
  const worse = compare(lenient(sides[0]), lenient(sides[1]))
    .filter(
      ({ subject, opens }) =>
        opens !== 'no' && opens !== strictOf(subject)?.opens && strictOf(subject)?.opens !== 'yes',
    )
    .map((change) => ({ ...change, summary: change.summary + CLAUSE }));
  const isReplaced = (change: Change): boolean =>
    directionOf(change) === 'same' && worse.some(({ subject }) => subject === change.subject);
  return [...worse, ...strict.filter((change) => !isReplaced(change))];
}

function lenient(cluster: Cluster): Cluster {
  return cluster.with({ settings: { ...cluster.settings, dropsUnknownFields: true } });
}

function readUnknownFields(root: Node): Node[] {
  return ENGINES.flatMap(({ readSchemaBindings }) => root.read(readSchemaBindings))
    .flatMap(schemaProblems)
    .flatMap(({ type, node }) => (type === 'unknown-key' ? [node] : []));
}
