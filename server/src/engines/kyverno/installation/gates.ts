import { matchWildcard } from '../../../expr/wildcard';
import type { Cluster } from '../../../model/cluster';
import type { TraceStep } from '../../../model/decision';
import type { Node } from '../../../model/node';
import { and, not, or, some, type Truth } from '../../../model/truth';
import { display, isUnknown } from '../../../model/unknown';
import type { Request } from '../../../model/workload';
import { namespaceLabels } from '../../requests/namespaces';
import { matchesSelector } from '../../requests/selector';
import { matchesKind } from '../kinds';
import { installationOf, type ResourceFilter } from '.';

/** Whether a request gets as far as Kyverno's policies, and if not, what stops it. */
export interface Passage {
  readonly judged: Truth;
  readonly trace: readonly TraceStep[];
}

interface Gate {
  readonly stops: Truth;
  readonly gate: TraceStep['gate'];
  readonly source: Node | undefined;
  readonly text: () => string;
}

const OPEN: Passage = { judged: true, trace: [] };

export function gates(request: Request, cluster: Cluster): Passage {
  if (cluster.settings.asWritten) return OPEN;
  let judged: Truth = true;
  for (const { stops, gate, source, text } of gatesOf(request, cluster)) {
    if (stops === true) return { judged: false, trace: [{ engine: 'kyverno', gate, source, text: text() }] };
    // A templated namespace or an unnamed sender is taken not to be one of the system's.
    if (source) judged = and(judged, not(stops));
  }
  return judged === true ? OPEN : { judged, trace: [] };
}

function* gatesOf(request: Request, cluster: Cluster): Generator<Gate> {
  const { webhookNamespaceSelector: selector, excludedGroups, resourceFilters } = installationOf(cluster);
  const namespace = request.kind === 'Namespace' ? request.name : request.namespace;
  if (namespace !== undefined) {
    yield {
      stops: not(matchesSelector(selector.value, namespaceLabels(cluster, namespace))),
      gate: 'webhook',
      source: selector.source,
      text: () =>
        `The webhook's namespaceSelector leaves out ${display(namespace)}, so the API server never asks Kyverno.`,
    };
  }
  for (const { value: group, source } of excludedGroups) {
    const text = (): string => `The sender is in ${group}, which Kyverno's excludeGroups lists.`;
    yield { stops: isInGroup(request, group), gate: 'sender', source, text };
  }
  for (const { value: filter, source } of resourceFilters) {
    const text = (): string =>
      `Kyverno ignores this ${request.kind}: resourceFilters holds [${filter.map(display).join(',')}].`;
    yield { stops: isFiltered(request, filter), gate: 'filter', source, text };
  }
}

function isInGroup({ sender }: Request, pattern: string): Truth {
  if (sender === undefined || isUnknown(sender)) return sender ?? false;
  return isUnknown(sender.groups)
    ? sender.groups
    : some(sender.groups, (group) => matchWildcard(pattern, group));
}

function isFiltered(request: Request, [kind, namespace, name]: ResourceFilter): Truth {
  const ofKind = matchesKind(kind, request);
  if (ofKind === false) return false;
  const placed = and(matchWildcard(namespace, request.namespace ?? ''), matchWildcard(name, request.name));
  return and(ofKind, or(placed, request.kind === 'Namespace' && matchWildcard(namespace, request.name)));
}
