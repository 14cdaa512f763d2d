import type { Cluster } from '../../../model/cluster';
import { assumedDoc } from '../../../model/document';
import { perKey, perObject } from '../../../model/memo';
import { Node } from '../../../model/node';
import { apiVersionOf } from '../../../model/resource';
import { defaultSettings } from '../../../model/settings';
import type { Text } from '../../../model/unknown';
import type { Workload } from '../../../model/workload';
import { chainOf } from '../../../kubernetes/requests/chain';
import { podOwner, type PodOwner } from '../../../kubernetes/requests/kinds';
import { readWorkloads } from '../../../kubernetes/requests/workloads';
import { matchesAny, type LegacyException } from '../read/legacy/exceptions';
import type { Filter, MatchBlock } from '../read/legacy/filters';
import { admitsKind } from './kinds';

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
  /** The kinds that the exception lists and that its rules check. */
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
export function requestsOf(workload: Workload, pattern: NamePattern): Named[] {
  return ofKinds(namesInChain(workload), pattern);
}

/** The same for a controller that is known only by its kind and name. */
export function requestsOfOwner(owner: PodOwner, name: Text, pattern: NamePattern): Named[] {
  return ofKinds(typeof name === 'string' ? knownChains(owner)(name) : chainOfOwner(owner, name), pattern);
}

/** Kinds and names depend on nothing in the cluster, so they outlast edits elsewhere. */
const namesInChain = perObject((workload: Workload): readonly Named[] =>
  chainOf({ settings: defaultSettings('') }, workload).map(({ kind, name }) => ({ kind, name })),
);

const knownChains = perObject((owner: PodOwner) => perKey((name) => chainOfOwner(owner, name)));

function chainOfOwner(owner: PodOwner, name: Text): Named[] {
  const object = { apiVersion: apiVersionOf(owner), kind: owner.kind, metadata: { name } };
  return readWorkloads(Node.root(assumedDoc(object, 'implied'))).flatMap(namesInChain);
}

function ofKinds(chain: readonly Named[], { kinds }: NamePattern): Named[] {
  return chain.filter((request) => kinds.some(({ kind }) => kind === request.kind));
}
