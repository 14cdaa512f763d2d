import {
  directionOf,
  type Change,
  type Diff,
  type Direction,
  type WorkloadChange,
} from '../../analysis/diff/change';
import { describeExample } from '../../analysis/diff/wording';
import { groupBy } from '../../model/collections';
import { describeResource } from '../../model/resource';
import { display } from '../../model/unknown';
import { toJson } from '../../model/value';
import { listOf } from '../../model/wording';
import { Places } from './places';
import { plain, styled, type Style } from './terminal';
import { isObserved } from '../../model/live';

/** The JSON lists them all. */
const MOST_CLUSTERS = 6;

const STYLES: Readonly<Record<Direction, Style>> = {
  widened: 'red',
  mixed: 'red',
  unknown: 'yellow',
  narrowed: 'green',
  same: 'dim',
};
const VERDICTS: Readonly<Record<Direction, string>> = {
  widened: 'Widened: more requests are admitted',
  narrowed: 'Narrowed: fewer requests are admitted, and no new ones',
  mixed: 'Mixed: some requests are newly admitted, and others newly denied',
  same: 'Same: the same requests are admitted',
  unknown: 'Unknown: the effect of a change cannot be proved',
};
const AUDIT_VERDICTS: Readonly<Partial<Record<Direction, string>>> = {
  widened: 'Widened: more is exempt from a policy that only audits',
  mixed: 'Mixed: more is exempt from a policy that only audits, and some requests are newly denied',
};
const INDENT = ' '.repeat(10);

export function diffAsJson({ changes, workloads, assumptions }: Diff): object {
  const places = new Places();
  const nowhere = { file: null, line: null };
  return {
    version: 1,
    change: directionOf(...changes),
    changes: changes.map((change) => {
      const { summary, subject, node, clusters, example } = change;
      const details = example && {
        text: describeExample(example),
        verified: example.verified,
        stillDeniedBy: example.stillDeniedBy,
        operation: example.operation,
        subresource: example.subresource || null,
        sender: example.userInfo,
        namespaceLabels: example.namespaceLabels,
      };
      return {
        change: directionOf(change),
        summary,
        subject,
        ...(node ? places.lineOf(node) : nowhere),
        clusters,
        example: toJson(example?.object),
        request: details ?? null,
      };
    }),
    workloads: workloads.map(({ workload: { kind, namespace, name, node }, before, after }) => ({
      kind,
      namespace: toJson(namespace),
      name: display(name),
      ...places.lineOf(node),
      before,
      after,
    })),
    assumptions,
  };
}

export function diffAsText({ changes, workloads, assumptions }: Diff): string[] {
  const places = new Places();
  const entries = changes.flatMap((change) => {
    const [direction, place] = [directionOf(change), placeOf(change, places)];
    return [
      styled(STYLES[direction], direction.padEnd(INDENT.length)) + plain(change.summary),
      ...(place ? [INDENT + styled('dim', place)] : []),
      ...(change.example ? [`${INDENT}Example: ${plain(describeExample(change.example))}`] : []),
    ];
  });
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [styled('bold', title), ...lines.map((line) => `  ${plain(line)}`), ''] : [];
  return [
    ...(entries.length > 0 ? [...entries, ''] : []),
    ...section('Known workloads', workloadLines(workloads, places)),
    ...section('Assumptions', assumptions),
    styled('bold', headlineOf(changes)),
  ];
}

export function headlineOf(changes: readonly Change[]): string {
  const tally = [...groupBy(changes, (change) => directionOf(change))].map(
    ([direction, alike]) => `${alike.length} ${direction}`,
  );
  const direction = directionOf(...changes);
  const admitsMore = changes.some(({ opens, isAuditOnly }) => opens === 'yes' && !isAuditOnly);
  return `${(admitsMore ? undefined : AUDIT_VERDICTS[direction]) ?? VERDICTS[direction]}${tally.length > 1 || changes.length > 1 ? ` (${tally.join(', ')})` : ''}.`;
}

export function placeOf({ node, clusters }: Change, places: Places): string {
  return [
    node ? places.describe(node) : '',
    clusters.length > 0 ? `in ${listOf(clusters, 'and', MOST_CLUSTERS)}` : '',
  ]
    .filter(Boolean)
    .join(', ');
}

/** Each cluster has its own copy of a workload. */
export function workloadLines(workloads: readonly WorkloadChange[], places: Places): string[] {
  return [...groupBy(workloads, (change) => describeWorkload(change, places))].map(([line, { length }]) =>
    length > 1 ? `${line} It is deployed ${length} times.` : line,
  );
}

function describeWorkload({ workload, before, after }: WorkloadChange, places: Places): string {
  return `${describeResource(workload)} (${places.describe(workload.node)}) was ${before} and is now ${after}${isObserved(workload.node) && after === 'denied' ? ': it runs, and will not come back at its next restart' : ''}.`;
}
