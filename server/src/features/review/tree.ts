import { inventoryOf, type ListedEntry } from '../../analysis/inventory';
import { ENTRY_TYPES } from '../../analysis/inventory/entry';
import { wordsFor } from '../../kubernetes/pod-security/capabilities';
import { groupBy } from '../../model/collections';
import { folderOf, relativePath } from '../../model/paths';
import { describeResource } from '../../model/resource';
import { RECORD_FIELDS } from '../../model/settings';
import { display } from '../../model/unknown';
import { listOf } from '../../model/wording';
import { locate } from '../../rules/locate';
import type { Snapshot } from '../../workspace/snapshot';
import { exceptionEntry, worstOf } from '../coverage/tree';
import type { Grouping, PlaceOf, TreeEntry, TreeQuestion } from '../coverage/views';
import { allowancesOf, namespacesOf, readableName, riskOf, riskOfAllowance } from './names';

/** One entry of the inventory, with all that it can be grouped and found by. */
interface InventoryRow {
  readonly item: TreeEntry;
  readonly groups: Readonly<Record<Exclude<Grouping, 'none'>, readonly string[]>>;
  /** What a filter finds it by, besides its text. */
  readonly words: readonly string[];
  readonly risk: number;
  readonly isDefault: boolean;
}

/** Groups start unfolded while that takes no more rows than this. */
const FEW_ROWS = 15;

export function inventoryRows(snapshot: Snapshot, placeOf: PlaceOf): InventoryRow[] {
  return inventoryOf(snapshot).map((entry) => {
    const namespaces = namespacesOf(entry);
    return {
      item: itemOf(entry, namespaces, snapshot, placeOf),
      groups: {
        allowed: allowancesOf(entry),
        namespace: namespaces.length > 0 ? namespaces : ['Not limited by name'],
        source: [sourceOf(entry, snapshot)],
      },
      words: [...entry.capabilities.map(wordsFor), ...entry.waives],
      risk: riskOf(entry),
      isDefault: entry.isDefault ?? false,
    };
  });
}

/** The inventory for the side bar: the riskiest first, and what the engines ship with in a folder at the end. */
export function inventoryTree(
  rows: readonly InventoryRow[],
  { grouping = 'none', filter = '' }: TreeQuestion,
): TreeEntry[] {
  const words = filter.toLowerCase().split(/\s+/);
  const found = rows
    .filter(({ item, groups, words: others }) => {
      const texts = [...others, item.label, item.description, item.tooltip, ...Object.values(groups).flat()];
      const text = texts.join('\n').toLowerCase();
      return words.every((word) => text.includes(word));
    })
    .sort((a, b) => b.risk - a.risk || a.item.label.localeCompare(b.item.label));
  const own = found.filter(({ isDefault }) => !isDefault);
  const defaults = found.filter(({ isDefault }) => isDefault).map(({ item }) => item);
  return [
    ...(grouping === 'none' ? own.map(({ item }) => item) : grouped(own, grouping)),
    ...(defaults.length > 0
      ? [{ ...folder('Defaults', defaults), tooltip: 'What the engines leave out as they ship.' }]
      : []),
  ];
}

function grouped(rows: readonly InventoryRow[], grouping: Exclude<Grouping, 'none'>): TreeEntry[] {
  const members = rows.flatMap(({ item, groups }) => groups[grouping].map((group) => ({ group, item })));
  const groups = [...groupBy(members, ({ group }) => group)];
  if (grouping === 'allowed') groups.sort(([a], [b]) => riskOfAllowance(b) - riskOfAllowance(a));
  return groups.map(([label, group]) => ({
    ...folder(
      label,
      group.map(({ item }) => item),
    ),
    isUnfolded: members.length + groups.length <= FEW_ROWS,
  }));
}

function folder(label: string, children: readonly TreeEntry[]): TreeEntry {
  const expired = children.filter(({ state }) => state === 'expired').length;
  const description = `${children.length}${expired > 0 ? ` · ${expired} expired` : ''}`;
  const worst = worstOf(children.map(({ state }) => state));
  // A green tick beside "Privileged" would read as approval.
  return {
    label,
    description,
    tooltip: label,
    state: worst === 'waived' || worst === 'passing' ? 'group' : worst,
    children,
  };
}

function itemOf(
  entry: ListedEntry,
  namespaces: readonly string[],
  snapshot: Snapshot,
  placeOf: PlaceOf,
): TreeEntry {
  const item = entry.exception ? exceptionEntry(snapshot, entry.exception) : otherEntry(entry, placeOf);
  const day = entry.record?.expires?.day;
  const label = readableName(entry, snapshot);
  const where = listOf(namespaces, 'and', 2);
  const parts = [
    entry.state === 'expired' ? `expired ${day}` : entry.state === 'soon' ? `expires ${day}` : '',
    // An exempt namespace is named after it.
    entry.exception && where !== label ? where : '',
    item.description,
    entry.clusters.length > 0 ? `only in ${listOf(entry.clusters, 'and', 2)}` : '',
  ];
  const isExpiring = entry.state === 'soon' && item.state !== 'blocked';
  return {
    ...item,
    label,
    description: parts.filter((part) => part !== '').join(' · '),
    state: entry.state === 'expired' ? 'expired' : isExpiring ? 'expiring' : item.state,
    tooltip: tooltipOf(entry, snapshot),
    place: entry.at && placeOf(entry.at),
  };
}

function sourceOf({ at }: ListedEntry, { options }: Snapshot): string {
  return at ? relativePath(options.root, folderOf(locate(at).file.path)) : 'Built in';
}

function otherEntry(
  { type, name, workloads }: ListedEntry,
  placeOf: PlaceOf,
): Omit<TreeEntry, 'label' | 'tooltip' | 'place'> {
  const children = workloads().map((workload): TreeEntry => ({
    label: describeResource(workload),
    description: 'needs it',
    tooltip: `It breaks a policy that ${name} lets it skip.`,
    state: 'waived',
    place: placeOf(workload.node),
    children: [],
  }));
  return {
    description: ENTRY_TYPES[type],
    state: children.length > 0 ? 'waived' : 'passing',
    children,
    withoutCoverage: true,
  };
}

function tooltipOf({ type, scope, record, comment, exception }: ListedEntry, { options }: Snapshot): string {
  const notes = RECORD_FIELDS.flatMap((field) =>
    record?.[field] ? `${field}: ${display(record[field].value)}` : [],
  );
  const file = exception && relativePath(options.root, exception.node.file.path);
  return [
    scope,
    ...notes,
    ...(comment ? [`# ${comment}`] : []),
    ...(file ? [`${ENTRY_TYPES[type]} in ${file}`] : []),
  ].join('\n');
}
