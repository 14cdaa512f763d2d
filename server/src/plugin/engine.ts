import type { ResourceType } from '../kubernetes/rbac/access';
import type { Cluster } from '../model/cluster';
import type { Assumption, Decision, TraceStep, Violation } from '../model/decision';
import type { Exception, Match } from '../model/exception';
import type { Node, Reader } from '../model/node';
import type { EngineId } from '../model/settings';
import type { Topic } from '../model/topic';
import type { Text } from '../model/unknown';
import type { ValueMap } from '../model/value';
import type { KnownReleases } from '../model/version';
import type { Request, Workload } from '../model/workload';
import type { SchemaBinding } from '../text/schema';

export interface Mutation {
  readonly object: ValueMap;
  readonly trace: readonly TraceStep[];
}

/** A resource type whose objects change what an engine enforces. */
export interface GoverningType extends ResourceType {
  readonly isException: boolean;
}

/** A file that configures the API server, or a string that holds one. It is read more strictly than a manifest. */
export interface ServerConfiguration {
  readonly node: Node;
  /** What follows from a mistake in it, as a clause. Undefined for a document that is never read. */
  readonly refusal: string | undefined;
}

/** All that commands and editor features know of a policy engine. */
export interface Engine {
  readonly id: EngineId;
  readonly title: string;
  /** Matches the text of every file that may concern it, so that other files need no parsing. */
  readonly mentions: RegExp;
  /** Whether the object is one of its own. Only such documents get syntax errors. */
  owns(root: Node): boolean;
  readonly readExceptions: Reader<Exception>;
  readonly readSchemaBindings: Reader<SchemaBinding>;
  readonly readServerConfigurations?: Reader<ServerConfiguration>;
  readonly releases?: KnownReleases;
  /** The places in the files, such as a chart's version, that say which of its releases runs. */
  statedReleases?(cluster: Cluster): readonly { readonly value: string; readonly source: Node }[];
  /** Whether the files show it in use. */
  inUse(cluster: Cluster): boolean;
  assumptions(cluster: Cluster): readonly Assumption[];
  /** Whether a policy checks this object. Pods, their controllers and Services are never asked about. */
  evaluates(workload: Workload, cluster: Cluster): boolean;
  /** Whether the policy behind this violation is only taken to be installed. */
  assumesPolicy?(violation: Violation, cluster: Cluster): boolean;
  mutate(request: Request, cluster: Cluster): Mutation;
  validate(request: Request, cluster: Cluster): Decision;
  /** How one of its exceptions meets a mutated request, by the code that `validate` matches with. */
  examine(exception: Exception, request: Request, cluster: Cluster): Match;
  /** Whether, in this cluster, the exception also affects requests outside its footprints. */
  exceedsFootprints?(exception: Exception, cluster: Cluster): boolean;
  /** Which resources it exempts from which policies, in a sentence or two, from the exception alone. */
  reach(exception: Exception, cluster: Cluster): string;
  /** The types that change what it enforces when they are written in this namespace, or without one, anywhere. */
  governingTypes?(cluster: Cluster, namespace: Text | undefined): readonly GoverningType[];
  topics(): readonly Topic[];
  /** Whether the files give the name of a topic another meaning. */
  redefines?(name: string, cluster: Cluster): boolean;
}
