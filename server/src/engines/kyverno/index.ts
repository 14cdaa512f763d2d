import type { Cluster } from '../../model/cluster';
import type { Node } from '../../model/node';
import { readResources } from '../../model/resource';
import type { Workload } from '../../model/workload';
import type { Engine } from '../engine';
import { controlTopics } from '../pss/topics';
import { firstRequest } from '../requests/chain';
import { catalogAssumptions, catalogTopics, showsChart } from './catalog';
import { celFamily } from './cel';
import { installationAssumptions } from './installation/assumptions';
import { gates } from './installation/gates';
import { showsInstallation } from './installation/sources';
import { CEL_GROUP, LEGACY_GROUP } from './kinds';
import { examineLegacy } from './legacy/examine';
import { isLegacyException, readLegacyExceptions } from './legacy/exceptions';
import { rulesForKind } from './legacy/lookup';
import { isValidating } from './legacy/policies';
import { legacyReach } from './legacy/reach';
import { scopeOf } from './legacy/scope';
import { celMutates, mutate } from './mutation';
import { validate } from './validate';

export const kyverno: Engine = {
  id: 'kyverno',
  title: 'Kyverno',
  // Helm values and the ConfigMap need not say "kyverno".
  mentions:
    /kyverno|PolicyException|policyExceptions|resourceFilters|exclude(Kyverno|Groups|Usernames|Roles|ClusterRoles)|(admission|background|cleanup|reports)Controller|webhooks["']?:|matchConditions|podSecurityStandard|includeRestrictedPolicies|policyExclude|validationFailureAction/,
  owns,
  readExceptions: (root) => [...root.read(readLegacyExceptions), ...root.read(celFamily.readExceptions)],
  inUse: (cluster) => cluster.roots.some(owns) || showsChart(cluster) || showsInstallation(cluster),
  assumptions: (cluster) => [...installationAssumptions(cluster), ...catalogAssumptions(cluster)],
  judges: (workload, cluster) =>
    legacyJudges(workload, cluster) || celFamily.judges(workload, cluster) || celMutates(workload, cluster),
  mutate,
  validate,
  examine(exception, request, cluster) {
    const match = isLegacyException(exception)
      ? examineLegacy(exception, request, cluster)
      : celFamily.examine(exception, request, cluster);
    const family = isLegacyException(exception) ? 'legacy' : 'cel';
    return match.relevant && gates(request, cluster, family).judged === false
      ? { ...match, relevant: false }
      : match;
  },
  reach: (exception, cluster) =>
    isLegacyException(exception) ? legacyReach(exception, cluster) : celFamily.reach(exception, cluster),
  topics: () => [...controlTopics(), ...catalogTopics()],
};

function owns(root: Node): boolean {
  return root.read(readResources).some(({ group }) => group === LEGACY_GROUP || group === CEL_GROUP);
}

function legacyJudges(workload: Workload, cluster: Cluster): boolean {
  const candidates = rulesForKind(cluster, workload);
  if (candidates.length === 0) return false;
  const request = firstRequest(workload, cluster.settings);
  return candidates.some(({ policy, rules }) =>
    rules.some((rule) => {
      const { applies, excluded } = scopeOf(policy, rule, request, cluster);
      return (isValidating(rule) || rule.type === 'mutate') && (excluded || applies !== false);
    }),
  );
}
