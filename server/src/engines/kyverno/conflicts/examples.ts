import type { Cluster } from '../../../model/cluster';
import { unique } from '../../../model/collections';
import { numberOf } from '../../../model/memo';
import type { Node } from '../../../model/node';
import { describeResource, type GroupVersionKind } from '../../../model/resource';
import { display } from '../../../model/unknown';
import { asText, get, type Value } from '../../../model/value';
import { listOf } from '../../../model/wording';
import type { Request } from '../../../model/workload';
import { podOwner } from '../../../kubernetes/requests/kinds';
import { formatField } from '../evaluate/mutation/fields';
import { NAME, NAMESPACE, solve, type Demand } from './demands';
import { regionsOf, type Region } from './regions';
import { worldOf } from './sample';
import { asIfCreating, madeUpRequest, trialCluster } from './trial-cluster';
import { sharedTypes } from './types';
import { writtenRequests } from './written';

/** A policy or an exception. `within` narrows a legacy policy to the rule that holds it. */
export interface Party {
  readonly root: Node;
  readonly within?: Node;
}

/** A request that the parties may all match, in a cluster that holds only them and the exceptions for it. */
export interface Example {
  readonly request: Request;
  readonly cluster: Cluster;
  /** The same with the first party alone. */
  readonly alone: () => Cluster;
  /** The parties in that cluster. */
  readonly roots: readonly Node[];
  readonly regions: readonly Region[];
  /** From the workspace. */
  readonly isWritten: boolean;
  /** `Pod shop/example with the label tier=web` */
  readonly text: string;
}

/** The forms to try of a made-up object. */
export type Variation = (object: Value, type: GroupVersionKind) => readonly Value[];

const MOST_TYPES = 2;

/** Workloads of the workspace come first, up to `mostWritten` of each type. */
export function* examplesFor(
  cluster: Cluster,
  parties: readonly Party[],
  vary: Variation = (object) => [object],
  mostWritten = 1,
): Generator<Example> {
  for (const regions of combinations(cluster, parties)) {
    for (const { operation, type, solved, worlds } of cluster.remembered(
      overlapsOf,
      regions.map(numberOf).join(),
      () => overlapsOf(regions, cluster),
    )) {
      const roots = parties.map(({ root }) => asIfCreating(root)(operation));
      const exampleOf = (request: Request, isWritten: boolean, text: string, labels?: Value): Example => ({
        request,
        cluster: trialCluster(cluster, roots, request, labels),
        alone: () => trialCluster(cluster, roots.slice(0, 1), request, labels),
        roots,
        regions,
        isWritten,
        text,
      });
      const demands = regions.flatMap((region) => region.demands);
      for (const request of operation === 'CREATE'
        ? writtenRequests(cluster, type.kind, demands, mostWritten)
        : []) {
        const text = `${request.owner ? `the ${request.kind}s of ` : ''}${describeResource(request.workload)}`;
        yield exampleOf(request, true, text);
      }
      for (const world of worlds) {
        for (const object of unique(vary(get(world, 'object') ?? null, type))) {
          const request = madeUpRequest(object, world, cluster);
          if (!request) continue;
          yield exampleOf(
            request,
            false,
            describe(request, operation, solved, world),
            get(world, 'namespaceLabels'),
          );
        }
      }
    }
  }
}

/** A type of request that lies in all the regions, with two made-up settings for it. */
interface Overlap {
  readonly operation: string;
  readonly type: GroupVersionKind;
  readonly solved: readonly Demand[];
  readonly worlds: readonly Value[];
}

function overlapsOf(regions: readonly Region[], cluster: Cluster): Overlap[] {
  const operation = regions[0]?.operations.find((each) =>
    regions.every(({ operations }) => operations.includes(each)),
  );
  if (!operation) return [];
  const types = sharedTypes(
    regions.map((region) => region.types),
    cluster,
  );
  return types.slice(0, MOST_TYPES).flatMap((type) => {
    const solved = solve(
      regions.flatMap((region) => demandsOn(type, region)),
      cluster,
    );
    return solved
      ? { operation, type, solved, worlds: [0, 1].map((choice) => worldOf(type, solved, choice)) }
      : [];
  });
}

function combinations(cluster: Cluster, parties: readonly Party[]): Region[][] {
  return parties.reduce<Region[][]>(
    (chosen, { root, within }) => {
      const own = cluster.remembered(combinations, within ?? root, () =>
        cluster.deriveFor(regionsOf, root).filter(({ source }) => !within || source.contains(within)),
      );
      return chosen.flatMap((others) => own.map((region) => [...others, region])).slice(0, 256);
    },
    [[]],
  );
}

/** Autogen aims what a policy for Pods asks of `spec` at the template. */
function demandsOn({ kind, group }: GroupVersionKind, { types, demands }: Region): readonly Demand[] {
  const podPath = podOwner(kind, group)?.podPath ?? [];
  const isAimed = ({ path }: Demand): boolean =>
    path[1] === 'spec' && (path[2] === 'containers' || types.some(({ resource }) => resource === 'pods'));
  return demands.map((each) =>
    isAimed(each) ? { ...each, path: ['object', ...podPath, ...each.path.slice(1)] } : each,
  );
}

function describe(request: Request, operation: string, solved: readonly Demand[], world: Value): string {
  const details = solved.flatMap(({ path }) => {
    if (path === NAME || path === NAMESPACE) return [];
    const [first, , section, key] = path;
    const value = get(world, ...path);
    const shown =
      typeof value === 'number' || typeof value === 'boolean' ? String(value) : display(asText(value) ?? '');
    if (first === 'user' || first === 'group') return `the sending ${first} ${shown}`;
    if (first === 'namespaceLabels') return `the namespace label ${path[1]}=${shown}`;
    if (section === 'labels' || section === 'annotations')
      return `the ${section.slice(0, -1)} ${key}=${shown}`;
    return `${formatField(path.slice(1).map((step) => (typeof step === 'number' ? { id: String(step) } : step)))}: ${shown}`;
  });
  const action = operation === 'CREATE' ? '' : `${operation === 'UPDATE' ? 'an update' : 'a deletion'} of `;
  return `${action}${describeResource(request)}${details.length > 0 ? ` with ${listOf(details)}` : ''}`;
}
