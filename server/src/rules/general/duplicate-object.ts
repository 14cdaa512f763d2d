import type { Cluster } from '../../model/cluster';
import { groupBy } from '../../model/collections';
import type { Node } from '../../model/node';
import type { Indexer } from '../../model/reader-cache';
import { describeResource, readResources, type Resource } from '../../model/resource';
import { sameValue } from '../../model/value';
import { isOwnedByEngine } from '../../plugin/engines';
import type { Rule } from '../rule';

export const duplicateObject: Rule = {
  id: 'duplicate-object',
  severity: 'warning',
  summary: 'Two policies or exceptions of one name are deployed together',
  *check({ file, cluster }) {
    for (const object of file.roots.flatMap((root) => root.read(readNamed))) {
      const { node } = object;
      // Of two with one name, the cluster holds the one that is applied last.
      const [kept] = namesakesOf(object, cluster);
      if (
        !kept ||
        sameValue(kept.node.at('spec').value, node.at('spec').value) ||
        mayBeAlternatives(node, kept.node)
      )
        continue;
      yield {
        at: node.at('metadata', 'name'),
        message: `${describeResource(object)} is written twice, and a cluster holds only one of them. Rename one, or merge them.`,
        related: [{ at: kept.node.at('metadata', 'name'), message: 'The other one' }],
      };
    }
  },
};

/** Two branches of a template may well print one name. */
function mayBeAlternatives(a: Node, b: Node): boolean {
  return a.doc.unit?.installer !== undefined && [a, b].every(({ file }) => /^\{\{-?\s*if\b/m.test(file.text));
}

function readNamed(root: Node): readonly Resource[] {
  if (root.doc.mayBeAbsent || root.at('metadata', 'name').string === undefined) return [];
  return isOwnedByEngine(root) ? root.read(readResources) : [];
}

const BY_IDENTITY: Indexer<Resource, ReadonlyMap<string, readonly number[]>> = {
  keyOf: identityOf,
  build: (objects) => groupBy([...objects.keys()], (position) => identityOf(objects[position] as Resource)),
};

function namesakesOf(object: Resource, cluster: Cluster): Resource[] {
  const positions = cluster.index(readNamed, BY_IDENTITY).get(identityOf(object)) ?? [];
  return positions.flatMap((position) => cluster.collect(readNamed)[position] ?? []);
}

/** A file that nothing deploys is a deployment of its own. */
function identityOf(object: Resource): string {
  const { doc, file } = object.node;
  return `${doc.unit?.id ?? file.path} ${object.group} ${describeResource(object)}`;
}
