import type { Cluster } from '../../model/cluster';
import { unique } from '../../model/collections';
import type { Exception } from '../../model/exception';
import type { Node } from '../../model/node';
import { display } from '../../model/unknown';
import { boundsOf, engineOf, readExceptions } from '../../plugin/engines';
import { recordOf } from '../lifetimes/record';
import type { Admission } from '../simulate';
import { admissionsBy, workloadsOf } from './admissions';
import { ANY_NAMESPACE, type InventoryEntry } from './entry';
import { INVENTORY_SOURCES } from './source';

export function exceptionEntries(cluster: Cluster): InventoryEntry[] {
  return cluster.collect(readExceptions).flatMap((exception) => {
    const listed = INVENTORY_SOURCES.of(exception).describe?.(exception, cluster);
    if (!listed) return [];
    return {
      type: listed.type,
      engine: exception.engine,
      name: display(exception.name),
      namespace: exception.namespace === undefined ? undefined : display(exception.namespace),
      at: exception.node,
      scope: engineOf(exception).reach(exception, cluster),
      waives: unique(listed.waives),
      capabilities: listed.capabilities,
      appliesIn:
        listed.appliesIn ??
        boundsOf(exception, cluster).footprints.map(({ namespace }) => namespace ?? ANY_NAMESPACE),
      workloads: () => workloadsOf(cluster.derive(indexWaived).get(exception)),
      record: recordOf(exception, cluster),
      exception,
    };
  });
}

function indexWaived(cluster: Cluster): Map<Exception, Admission[]> {
  return admissionsBy(cluster, ({ violations }) => violations.flatMap(({ waivedBy }) => waivedBy));
}

export function shown({ text }: Node): string {
  return display(text ?? '');
}
