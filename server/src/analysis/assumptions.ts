import { activeEngines } from '../plugin/engines';
import { isTokenAssumed } from '../kubernetes/requests/plugins/service-account';
import type { Cluster } from '../model/cluster';
import { uniqueBy } from '../model/collections';
import type { Assumption } from '../model/decision';
import { KUBERNETES_RELEASES, newerReleaseWarning } from '../model/version';
import { clauseOf } from '../model/wording';
import { evaluatedWorkloads } from './simulate';
import { NOT_RENDERED } from '../sources/helm/render';

/** All that the verdicts in this cluster take for granted. */
export function assumptionsOf(cluster: Cluster): readonly Assumption[] {
  const engines = cluster.derive(activeEngines);
  const origins = new Set(cluster.roots.map(({ doc }) => doc.origin));
  const assumptions = [...cluster.assumptions, ...engines.flatMap((engine) => engine.assumptions(cluster))];
  const newer = newerReleaseWarning(cluster.settings.kubernetesVersion ?? '', KUBERNETES_RELEASES);
  if (newer) assumptions.push({ text: newer });
  if (engines.length === 0) {
    assumptions.push({
      text: 'The files show no policy engine in use, so nothing denies a workload.',
      setting: '--engine',
    });
  }
  if (
    evaluatedWorkloads(cluster).some(
      ({ namespaceAssumed, namespace }) => namespaceAssumed && namespace === 'default',
    )
  ) {
    assumptions.push({
      text: 'An object that names no namespace goes to "default".',
      setting: 'metadata.namespace',
    });
  }
  if (
    !cluster.settings.asWritten &&
    evaluatedWorkloads(cluster).some((each) => isTokenAssumed(each, cluster))
  ) {
    assumptions.push({
      text: 'Where the files do not say, a Pod gets the token of its ServiceAccount as a volume.',
      setting: 'automountServiceAccountToken',
    });
  }
  if (origins.has('template')) {
    assumptions.push({
      text: NOT_RENDERED,
      setting: '--render',
    });
  }
  return uniqueBy(assumptions, ({ text }) => text);
}

export function describeAssumption({ text, setting }: Assumption): string {
  return setting ? `${clauseOf(text)} (${setting}).` : text;
}
