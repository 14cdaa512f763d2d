import { controlTopics } from '../../kubernetes/pod-security/topics';
import { firstRequest } from '../../kubernetes/requests/chain';
import type { Cluster } from '../../model/cluster';
import type { Workload } from '../../model/workload';
import type { EnginePlugin } from '../plugin';
import { kyvernoFeatures } from './editor';
import { admissionFilters } from './evaluate/admission-filters';
import { celFamily } from './evaluate/cel';
import { generatedPoliciesOf } from './evaluate/cel/generated-policy';
import { withDigests } from './evaluate/digests';
import { applicabilityOf } from './evaluate/legacy/applicability';
import { examineLegacy } from './evaluate/legacy/examine';
import { legacyReach } from './evaluate/legacy/reach';
import { celMutates, mutate } from './evaluate/mutation';
import { validate } from './evaluate/validate';
import { kyvernoInventory } from './inventory';
import { kyvernoLifetimes } from './lifetimes';
import { kyvernoLive } from './live';
import { planMigration } from './migrate';
import { governingTypes } from './permissions/writers';
import { catalogAssumptions, catalogTopics, replacedNames, showsChart } from './read/catalog';
import { isCelException } from './read/cel/exceptions';
import { rulesForKind } from './read/in-force/lookup';
import { statedReleases } from './read/installation';
import { installationAssumptions } from './read/installation/assumptions';
import { showsInstallation } from './read/installation/sources';
import { isKyvernoObject } from './read/kinds';
import { isLegacyException, readLegacyExceptions } from './read/legacy/exceptions';
import { isValidating } from './read/legacy/policies';
import { readSchemaBindings } from './read/validation/bindings';
import { KYVERNO_RELEASES } from './releases';
import { kyvernoRequirements } from './requirements';
import { kyvernoRules } from './rules';
import { kyvernoWriter } from './suggest';
import { isAssumedPolicy } from './suggest/remedy';

export const kyverno: EnginePlugin = {
  id: 'kyverno',
  title: 'Kyverno',
  // Helm values and the ConfigMap need not say "kyverno".
  mentions:
    /kyverno|PolicyException|policyExceptions|resourceFilters|exclude(Kyverno|Groups|Usernames|Roles|ClusterRoles)|(admission|background|cleanup|reports)Controller|webhooks["']?:|matchConditions|podSecurityStandard|includeRestrictedPolicies|policyExclude|validationFailureAction/,
  owns: isKyvernoObject,
  releases: KYVERNO_RELEASES,
  statedReleases,
  readExceptions: (root) => [...root.read(readLegacyExceptions), ...root.read(celFamily.readExceptions)],
  readSchemaBindings,
  inUse: (cluster) =>
    cluster.roots.some(isKyvernoObject) || showsChart(cluster) || showsInstallation(cluster),
  assumptions: (cluster) => [...installationAssumptions(cluster), ...catalogAssumptions(cluster)],
  evaluates: (workload, cluster) =>
    legacyEvaluates(workload, cluster) ||
    celFamily.evaluates(workload, cluster) ||
    celMutates(workload, cluster),
  mutate(request, cluster) {
    const mutation = mutate(request, cluster);
    return { ...mutation, object: withDigests({ ...request, object: mutation.object }, cluster) };
  },
  validate,
  examine(exception, request, cluster) {
    const match = isLegacyException(exception)
      ? examineLegacy(exception, request, cluster)
      : celFamily.examine(exception, request, cluster);
    const family = isLegacyException(exception) ? 'legacy' : 'cel';
    const isInApiServer = isCelException(exception) && generatedPoliciesOf(exception, cluster).length > 0;
    return match.relevant && !isInApiServer && admissionFilters(request, cluster, family).evaluated === false
      ? { ...match, relevant: false }
      : match;
  },
  // In a generated ValidatingAdmissionPolicy, one true condition is enough.
  exceedsFootprints: (exception, cluster) =>
    isCelException(exception) &&
    exception.conditions.length > 1 &&
    generatedPoliciesOf(exception, cluster).length > 0,
  reach: (exception, cluster) =>
    isLegacyException(exception) ? legacyReach(exception, cluster) : celFamily.reach(exception, cluster),
  governingTypes,
  topics: () => [...controlTopics(), ...catalogTopics()],
  rules: kyvernoRules,
  editor: kyvernoFeatures,
  redefines: (name, cluster) => cluster.derive(replacedNames).has(name),
  assumesPolicy: isAssumedPolicy,
  writer: kyvernoWriter,
  inventory: kyvernoInventory,
  diff: kyvernoRequirements,
  lifetimes: kyvernoLifetimes,
  live: kyvernoLive,
  migration: planMigration,
};

function legacyEvaluates(workload: Workload, cluster: Cluster): boolean {
  const candidates = rulesForKind(cluster, workload);
  if (candidates.length === 0) return false;
  const request = firstRequest(workload, cluster.settings);
  return candidates.some(({ policy, rules }) =>
    rules.some((rule) => {
      const { applies, excluded } = applicabilityOf(policy, rule, request, cluster);
      return (isValidating(rule) || rule.type === 'mutate') && (excluded || applies !== false);
    }),
  );
}
