import { readWorkloads } from '../../kubernetes/requests/workloads';
import type { Cluster } from '../../model/cluster';
import type { Exception } from '../../model/exception';
import { ExceptionIndex } from '../../model/footprints';
import { perObject } from '../../model/memo';
import { Node } from '../../model/node';
import { toJson } from '../../model/value';
import { ENGINES, readExceptions, unboundedExceptions } from '../../plugin/engines';
import { digestOf } from '../../sources/digest';

/**
 * The exceptions that only one side has, where nothing else that decides a verdict differs. No request outside
 * their footprints fares differently then.
 */
export function changedExceptions(old: Cluster, now: Cluster): Exception[] | undefined {
  if (JSON.stringify(old.settings) !== JSON.stringify(now.settings) || !hasSameUnread(old, now))
    return undefined;
  if ([old, now].some((side) => side.derive(unboundedExceptions).length > 0)) return undefined;
  const changed = [...missingFrom(old, now), ...missingFrom(now, old)].filter(
    (root) => !isPlainWorkload(root),
  );
  return changed.every(isOnlyExceptions) ? changed.flatMap((root) => root.read(readExceptions)) : undefined;
}

/** The values that a kustomization gives to a chart which is not pulled are in no object, and may be an engine's settings. */
export function hasSameUnread(old: Cluster, now: Cluster): boolean {
  const digests = ({ unread }: Cluster): string =>
    unread
      .flatMap(({ at, digest }) => (at instanceof Node && at.path[0] === 'helmCharts' ? digest : []))
      .join();
  return digests(old) === digests(now);
}

/** Both sides without the exceptions that share no request with a changed one, so that a small change is a small job. */
export function nearChanges(old: Cluster, now: Cluster): readonly [Cluster, Cluster] {
  const changed = changedExceptions(old, now);
  if (!changed) return [old, now];
  const index = new ExceptionIndex(changed);
  const isChanged = new Set(changed.map(({ node }) => node.doc));
  const isKept = (root: Node): boolean =>
    !isOnlyExceptions(root) ||
    isChanged.has(root.doc) ||
    root.read(readExceptions).some((exception) => index.overlaps(exception));
  const narrowed = (cluster: Cluster): Cluster => cluster.with({ roots: cluster.roots.filter(isKept) });
  return [narrowed(old), narrowed(now)];
}

/** An engine's settings and its exceptions may share a document, but not one of these kinds. */
function isOnlyExceptions(root: Node): boolean {
  return /^(PolicyException|Exemption)$/.test(root.at('kind').string ?? '');
}

/** An engine's own Deployment holds its settings. */
function isPlainWorkload(root: Node): boolean {
  if (!root.read(readWorkloads).some(({ pod }) => pod)) return false;
  const text = JSON.stringify(toJson(root.value));
  return !ENGINES.some(({ mentions }) => mentions.test(text));
}

function missingFrom(cluster: Cluster, other: Cluster): Node[] {
  const held = new Set(cluster.roots);
  const theirs = new Set(other.roots);
  const digests = new Set(cluster.roots.filter((root) => !theirs.has(root)).map(digestOfObject));
  return other.roots.filter((root) => !held.has(root) && !digests.has(digestOfObject(root)));
}

const digestOfObject = perObject(({ value, doc }: Node) =>
  digestOf(value, doc.mayBeAbsent, ...doc.variants.map((variant) => variant.value)),
);
