import type { Cluster } from '../../../model/cluster';
import { assumedDoc } from '../../../model/document';
import { Node } from '../../../model/node';
import { apiVersionOf } from '../../../model/resource';
import type { Text } from '../../../model/unknown';
import type { Workload } from '../../../model/workload';
import { podOwner, type PodOwner } from '../../requests/kinds';
import { readWorkloads } from '../../requests/workloads';
import { matchesAny, type LegacyException } from '../legacy/exceptions';
import type { Filter, MatchBlock } from '../legacy/filters';
import { admitsKind } from './kinds';
import { chainOf } from './neighbours';

/** A request, as far as `kinds` and `names` see it. */
export interface Named {
  readonly kind: string;
  readonly name: Text;
}

/** One name pattern, and what it stands in. */
export interface NamePattern {
  readonly node: Node;
  readonly text: Text;
  readonly filter: Filter;
  readonly exception: LegacyException;
  /** The kinds that the exception lists and that its rules judge. */
  readonly kinds: readonly PodOwner[];
  readonly cluster: Cluster;
}

export function patternsOf(filter: Filter): Node[] {
  return patternLists(filter).flat();
}

/** `names` and the older `name` must both match. */
function patternLists({ names, resources }: Filter): (readonly Node[])[] {
  return [names, [resources.at('name')].filter(({ text }) => text !== undefined && text !== '')].filter(
    (list) => list.length > 0,
  );
}

export function admitsRequest(filter: Filter, { kind }: Named): boolean {
  const owner = podOwner(kind);
  return owner !== undefined && admitsKind(filter, owner) !== false;
}

/** By kind and name alone, and without the pattern `ignored`. */
export function mayReach({ mode, filters }: MatchBlock, request: Named, ignored?: Text): boolean {
  const test = (filter: Filter): boolean =>
    admitsRequest(filter, request) &&
    patternLists(filter).every(
      (list) =>
        matchesAny(
          list.filter(({ text }) => text !== ignored),
          request.name,
        ) !== false,
    );
  return mode === 'all' ? filters.every(test) : filters.some(test);
}

/** The requests of a workload that have one of the kinds in question. */
export function requestsOf(workload: Workload, { kinds, cluster }: NamePattern): Named[] {
  return chainOf(cluster, workload).filter((request) => kinds.some(({ kind }) => kind === request.kind));
}

/** The same for a controller that is known only by its kind and name. */
export function impliedRequests(owner: PodOwner, name: Text, pattern: NamePattern): Named[] {
  const object = { apiVersion: apiVersionOf(owner), kind: owner.kind, metadata: { name } };
  return readWorkloads(Node.root(assumedDoc(object, 'implied'))).flatMap((workload) =>
    requestsOf(workload, pattern),
  );
}
