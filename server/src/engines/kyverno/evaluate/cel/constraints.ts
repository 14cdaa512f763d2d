import { kindKeyOf, withoutNames } from '../../../../cel-policy/constraints';
import { sameText } from '../../../../expr/shape';
import { firstRequest } from '../../../../kubernetes/requests/chain';
import { resourceName } from '../../../../kubernetes/requests/resource-names';
import type { Cluster } from '../../../../model/cluster';
import type { Node } from '../../../../model/node';
import type { GroupVersionKind } from '../../../../model/resource';
import { and, not, some, type Truth } from '../../../../model/truth';
import { isUnknown, type Text } from '../../../../model/unknown';
import { firstUnknown } from '../../../../model/value';
import type { Request, Workload } from '../../../../model/workload';
import { matches } from '../../../../scope/matches';
import type { Rewrite } from '../../read/cel/bodies';
import { constraintsIn, type CelPolicy } from '../../read/cel/policies';
import { kyvernoHas } from '../../read/installation';
import { isSentControllers } from './webhook';

const CONTROLLERS = ['daemonsets', 'deployments', 'replicasets', 'statefulsets', 'jobs', 'cronjobs'];

type PolicyList = (cluster: Cluster) => readonly CelPolicy[];

/** Whether any of the policies may be asked about the workload's own request. */
export function mayApplyTo(workload: Workload, list: PolicyList, cluster: Cluster): boolean {
  if (cluster.derive(list).length === 0) return false;
  const request = firstRequest(workload, cluster.settings);
  return policiesForKind(request, list, cluster).some(
    (policy) => applicability(policy, request, cluster).applies !== false,
  );
}

/** Those that may be asked about requests of this kind. */
export function policiesForKind(request: Request, list: PolicyList, cluster: Cluster): readonly CelPolicy[] {
  const all = cluster.derive(list);
  if (all.length < 2) return all;
  return cluster.remembered(all, kindKeyOf(request), () =>
    all.filter(
      (policy) =>
        matches(withoutNames(policy.constraints.included), request, cluster) !== false ||
        generatesFor(policy, request, cluster) !== false,
    ),
  );
}

/** Whether a policy is asked about a request, and in which form. */
interface Applicability {
  readonly applies: Truth;
  readonly rewrite?: Rewrite;
}

/**
 * For any `policies.kyverno.io` kind: its `matchConstraints`, or those that autogen makes of them.
 * Its webhook's rules have neither `resourceNames` nor exclusions.
 */
export function applicability(
  policy: CelPolicy,
  request: Request,
  cluster: Cluster,
  of: 'policy' | 'webhook' = 'policy',
): Applicability {
  const constraints = policy.spec.at('matchConstraints');
  if (!constraints.isSet || policy.spec.at('evaluation', 'mode').value === 'JSON') return { applies: false };
  const { included, excluded, selected: selectors } = constraintsIn(policy, cluster);
  const listed = matches(of === 'policy' ? included : withoutNames(included), request, cluster);
  const written =
    listed !== false && and(listed, of === 'webhook' || not(matches(excluded, request, cluster)));
  const generated = written === true ? false : generatesFor(policy, request, cluster);
  if (written === false && generated === false) return { applies: false };
  const inNamespace =
    policy.namespace === undefined ||
    cluster.settings.asWritten ||
    (request.namespace !== undefined && sameText(policy.namespace, request.namespace));
  const selected = and(inNamespace, matches(selectors, request, cluster));
  if (generated === false || !request.podPath) return { applies: and(selected, written) };
  const rewrite = {
    podPath: request.podPath,
    keepsNamespace: kyvernoHas(cluster, 'celAutogenKeepsNamespacePath'),
  };
  return { applies: and(selected, generated), rewrite };
}

function lists(node: Node, ...wanted: readonly Text[]): Truth {
  return some(node.texts(), (text) => some(wanted, (one) => sameText(text, one)));
}

/** Whether autogen makes a policy for this kind of controller, and the webhook is sent that kind. */
export function generatesFor(policy: CelPolicy, type: GroupVersionKind, cluster: Cluster): Truth {
  const { spec } = policy;
  const resource = resourceName(type, cluster);
  if (
    !CONTROLLERS.includes(resource) ||
    !isSentControllers(policy, resource, cluster) ||
    type.version !== 'v1' ||
    type.group !== (resource.endsWith('jobs') ? 'batch' : 'apps')
  )
    return false;
  const constraints = spec.at('matchConstraints');
  const isEmpty = (node: Node): Truth =>
    not(some(node.items(), ({ value }) => (isUnknown(value) ? value : true)));
  const selectsAll = (selector: Node): Truth =>
    firstUnknown(selector.value) ??
    (selector.at('matchLabels').entries().length === 0 && isEmpty(selector.at('matchExpressions')));
  const isJust = (node: Node, wanted: string): Truth =>
    firstUnknown(node.value) ?? (node.items().length === 1 && node.at(0).value === wanted);
  const [rule, second] = constraints.at('resourceRules').items();
  const controllers = spec.at('autogen', 'podControllers', 'controllers');
  return (
    rule !== undefined &&
    and(
      second === undefined || (isUnknown(second.value) && second.value),
      isJust(rule.at('resources'), 'pods'),
      isJust(rule.at('apiGroups'), ''),
      isJust(rule.at('apiVersions'), 'v1'),
      lists(rule.at('operations'), 'CREATE', '*'),
      isEmpty(rule.at('resourceNames')),
      isEmpty(constraints.at('excludeResourceRules')),
      selectsAll(constraints.at('objectSelector')),
      kyvernoHas(cluster, 'celAutogenWithNamespaceSelector') ||
        selectsAll(constraints.at('namespaceSelector')),
      !controllers.isSet || lists(controllers, resource),
    )
  );
}
