import { inventoryOf, type ListedEntry } from '../../analysis/inventory';
import { ENTRY_TYPES } from '../../analysis/inventory/entry';
import { groupBy } from '../../model/collections';
import { describeResource } from '../../model/resource';
import { RECORD_FIELDS } from '../../model/settings';
import { display } from '../../model/unknown';
import { count } from '../../model/wording';
import type { Snapshot } from '../../workspace/snapshot';
import { exceptionEntry, worstOf } from '../coverage/tree';
import type { PlaceOf, TreeEntry } from '../coverage/views';

/** The inventory for the side bar, with a folder for what only some clusters have, and one for the defaults. */
export function inventoryTree(snapshot: Snapshot, placeOf: PlaceOf): TreeEntry[] {
  const entries = inventoryOf(snapshot);
  const itemOf = (entry: ListedEntry): TreeEntry => {
    const item = entry.exception ? exceptionEntry(snapshot, entry.exception) : otherEntry(entry, placeOf);
    const day = entry.record?.expires?.day;
    const ending =
      entry.state === 'expired' ? `expired ${day}; ` : entry.state === 'soon' ? `expires ${day}; ` : '';
    return {
      ...item,
      description: ending + item.description,
      tooltip: tooltipOf(entry),
      place: entry.at && placeOf(entry.at),
    };
  };
  const own = entries.filter(({ isDefault }) => !isDefault);
  const homes = own.flatMap((entry) => entry.clusters.map((cluster) => ({ cluster, entry })));
  const defaults = entries.filter(({ isDefault }) => isDefault).map(itemOf);
  return [
    ...own.filter(({ clusters }) => clusters.length === 0).map(itemOf),
    ...[...groupBy(homes, ({ cluster }) => cluster)].map(([cluster, group]) =>
      folder(
        cluster,
        `What cluster ${cluster} has beyond those that all share.`,
        group.map(({ entry }) => itemOf(entry)),
      ),
    ),
    ...(defaults.length > 0
      ? [folder('Defaults', 'What the engines leave out as they ship.', defaults)]
      : []),
  ];
}

function folder(label: string, tooltip: string, children: readonly TreeEntry[]): TreeEntry {
  const description = count(children.length, 'entry', 'entries');
  return { label, description, tooltip, state: worstOf(children.map(({ state }) => state)), children };
}

function otherEntry(
  { type, name, workloads }: ListedEntry,
  placeOf: PlaceOf,
): Omit<TreeEntry, 'tooltip' | 'place'> {
  const children = workloads().map((workload): TreeEntry => ({
    label: describeResource(workload),
    description: 'needs it',
    tooltip: `It breaks a policy that ${name} lets it skip.`,
    state: 'waived',
    place: placeOf(workload.node),
    children: [],
  }));
  return {
    label: name,
    description: ENTRY_TYPES[type],
    state: children.length > 0 ? 'waived' : 'passing',
    children,
    withoutCoverage: true,
  };
}

function tooltipOf({ type, scope, record, exception }: ListedEntry): string {
  const notes = RECORD_FIELDS.flatMap((field) =>
    record?.[field] ? `${field}: ${display(record[field].value)}` : [],
  );
  return [
    scope,
    ...notes,
    ...(exception ? [`${ENTRY_TYPES[type]} in ${exception.node.file.path}`] : []),
  ].join('\n');
}
