import { commonViolatingExamples } from '../../../analysis/requirements/examples';
import type { Requirement } from '../../../analysis/requirements/requirement';
import { FALSE, fromTruth, negate, TRUE } from '../../../expr/sets/formula';
import type { Cluster } from '../../../model/cluster';
import { groupBy } from '../../../model/collections';
import type { Resource } from '../../../model/resource';
import { display, isUnknown } from '../../../model/unknown';
import type { Workload } from '../../../model/workload';
import { fingerprint } from '../../../scope/formula/texts';
import type { Side } from '../../../scope/side';
import { formulaOf } from '../../../scope/to-formula';
import { readOtherWebhooks, unevaluatedPolicies } from '../read/policies';
import { titleOf } from '../read/unevaluated';

/** What such a policy forbids is not known, so a change to it, or to what it matches, is an unknown one. */
export function requirements(side: Side): Requirement[] {
  const byBody = groupBy(
    side.cluster.derive(unevaluatedPolicies),
    ({ resource }) =>
      `other ${resource.kind} ${fingerprint(resource.node.at('spec').value, ['match', 'enforcementAction'])}`,
  );
  return [...byBody].map(([key, alike]) => ({
    key,
    given: TRUE,
    unknownReason: `Carveout does not evaluate ${titleOf(alike[0])}`,
    violatingExamples: (model) => commonViolatingExamples(model).slice(0, 1),
    enforcingRules: alike.map((policy) => {
      const { resource, scope, denies, writes } = policy;
      const subject = { title: titleOf(policy), node: resource.node };
      return {
        id: subject.title,
        title: display(resource.name),
        subject,
        exemptions: [
          { subject, part: 'match', holds: negate(formulaOf(scope, side)) },
          {
            subject,
            part: 'action',
            holds: writes.length > 0 ? FALSE : negate(fromTruth(denies, 'it enforces')),
          },
        ],
        raises: ({ source }) => source === resource.node,
      };
    }),
  }));
}

const BUILT_IN_GROUP = /^(networking|rbac\.authorization|storage|scheduling|node)\.k8s\.io$/;

/** By API group, the objects that install others, which may be policies or exceptions. */
const UNFOLLOWED_INSTALLERS: ReadonlyMap<string, readonly string[]> = new Map([
  ['helm.cattle.io', ['HelmChart', 'HelmChartConfig']],
  ['fleet.cattle.io', ['GitRepo', 'Bundle']],
  ['helm.crossplane.io', ['Release']],
  ['kubernetes.crossplane.io', ['Object']],
  ['kappctrl.k14s.io', ['App']],
  ['config.projectsveltos.io', ['ClusterProfile', 'Profile']],
]);

export function indirectEffectOf({ group, kind, node }: Workload, cluster: Cluster): string | undefined {
  if (UNFOLLOWED_INSTALLERS.get(group)?.includes(kind)) return 'installs objects that Carveout does not read';
  if (node.read(readOtherWebhooks).some(mayCheckBuiltInKinds))
    return 'sends requests to a webhook that Carveout cannot run';
  // A ConstraintTemplate holds what its constraints forbid.
  if (group !== 'templates.gatekeeper.sh' || kind !== 'ConstraintTemplate') return undefined;
  const defined = node.at('spec', 'crd', 'spec', 'names', 'kind').value;
  return cluster.derive(unevaluatedPolicies).some(({ resource }) => resource.kind === defined)
    ? 'defines a Gatekeeper constraint, which Carveout does not evaluate'
    : undefined;
}

/** An operator's webhook for its own kinds is no policy. */
function mayCheckBuiltInKinds({ node }: Resource): boolean {
  return node
    .at('webhooks')
    .items()
    .flatMap((webhook) => webhook.at('rules').items())
    .flatMap((rule) => rule.at('apiGroups').texts())
    .some((group) => isUnknown(group) || !group.includes('.') || BUILT_IN_GROUP.test(group));
}
