import { posix } from 'node:path';
import type { Cluster } from '../model/cluster';
import type { Node } from '../model/node';

/** Whether Kustomize merges this object into another, so that it need not be complete. */
export function isPatch(root: Node, cluster: Cluster): boolean {
  return root.at('$patch').string !== undefined || cluster.derive(patchFiles).has(root.file.path);
}

function patchFiles(cluster: Cluster): Set<string> {
  return new Set(cluster.collect(readPatchFiles));
}

function readPatchFiles(root: Node): string[] {
  if (!/\/(kustomization\.ya?ml|Kustomization)$/.test(root.file.path)) return [];
  const paths = [...root.at('patches').items(), ...root.at('patchesStrategicMerge').items()];
  return paths
    .flatMap((entry) => entry.string ?? entry.at('path').string ?? [])
    .map((path) => posix.join(posix.dirname(root.file.path), path));
}
