import type { Cluster } from '../model/cluster';
import type { Violation } from '../model/decision';
import type { Exception } from '../model/exception';
import type { Node } from '../model/node';
import type { EngineId } from '../model/settings';
import { KUBERNETES_RELEASES, type KnownReleases } from '../model/version';
import type { SchemaBinding } from '../text/schema';
import type { Engine, ServerConfiguration } from './engine';

const registered: Engine[] = [];

/** In the order in which the API server asks them. `registry.ts` fills it. */
export const ENGINES: readonly Engine[] = registered;

export function registerEngine(engine: Engine): void {
  registered.push(engine);
}

export function engineIds(): EngineId[] {
  return ENGINES.map(({ id }) => id).sort();
}

export function engineOf({ engine }: { readonly engine: EngineId }): Engine {
  const found = ENGINES.find(({ id }) => id === engine);
  if (!found) throw new Error(`The engine "${engine}" is not registered.`);
  return found;
}

/** Read it through `cluster.derive`. */
export function activeEngines(cluster: Cluster): readonly Engine[] {
  // With no engine everything would be admitted.
  if (ENGINES.length === 0)
    throw new Error('No engine is registered: the entry point must import registry.ts.');
  const chosen = cluster.settings.engines;
  return ENGINES.filter((engine) => (chosen ? chosen.includes(engine.id) : engine.inUse(cluster)));
}

/** The exceptions of every engine. */
export function readExceptions(root: Node): Exception[] {
  return ENGINES.flatMap((engine) => root.read(engine.readExceptions));
}

/** The schemas that an object, or a part of it, must fit. */
export function readSchemaBindings(root: Node): SchemaBinding[] {
  return ENGINES.flatMap((engine) => root.read(engine.readSchemaBindings));
}

export function readServerConfigurations(root: Node): ServerConfiguration[] {
  return ENGINES.flatMap((engine) =>
    engine.readServerConfigurations ? root.read(engine.readServerConfigurations) : [],
  );
}

/** Whether the files or the configuration show the policy behind a violation. */
export function isPolicyPresent(violation: Violation, cluster: Cluster): boolean {
  return engineOf(violation).assumesPolicy?.(violation, cluster) !== true;
}

export function knownReleases(): KnownReleases[] {
  return [KUBERNETES_RELEASES, ...ENGINES.flatMap(({ releases }) => releases ?? [])];
}

/** A policy, an exception or an engine's settings. */
export function isOwnedByEngine(root: Node): boolean {
  return ENGINES.some((engine) => engine.owns(root));
}

/** The exceptions that no index can find by their footprints. Read it through `cluster.derive`. */
export function unboundedExceptions(cluster: Cluster): Exception[] {
  return cluster
    .collect(readExceptions)
    .filter((exception) => engineOf(exception).exceedsFootprints?.(exception, cluster));
}

/** Where the exception can have an effect in this cluster. */
export function boundsOf(exception: Exception, cluster: Cluster): Pick<Exception, 'footprints'> {
  return engineOf(exception).exceedsFootprints?.(exception, cluster) ? { footprints: [{}] } : exception;
}
