import { runProgram } from '../expr/cel/program';
import { isError } from '../expr/cel/values';
import { isBuiltInGroup } from '../kubernetes/requests/kinds';
import type { Cluster } from '../model/cluster';
import type { Node } from '../model/node';
import type { GroupVersionKind } from '../model/resource';
import type { Truth } from '../model/truth';
import { isUnknown, Unknown } from '../model/unknown';
import type { Value } from '../model/value';
import type { Request } from '../model/workload';
import { matches } from '../scope/matches';
import type { Scope } from '../scope/scope';
import { bindingsOf, type EngineBindings } from './bindings';
import type { Body, Expression } from './body';
import { constraintsScope, kindKeyOf, readConstraints, withoutNames, type Constraints } from './constraints';
import {
  allHold,
  testCondition,
  uncertain,
  violationsOf,
  type CelTruth,
  type FailedValidation,
} from './validations';

const NO_LIBRARY: EngineBindings = {
  valueOf(name) {
    if (name === 'oldObject') return null;
    return name === 'authorizer' ? new Unknown('it depends on RBAC in the cluster') : undefined;
  },
};

/** So that no policy can lock itself in, or break authentication. */
const NEVER_SENT =
  /^((Validating|Mutating)AdmissionPolicy(Binding)?|(Token|SelfSubject|(Local|Self)?SubjectAccess|SelfSubjectRules)Review)$/;

export function isExemptFromPolicies({ group, kind }: GroupVersionKind): boolean {
  return group.endsWith('.k8s.io') && NEVER_SENT.test(kind);
}

/** `matchConstraints` or `matchResources` as the API server reads them. */
export class ResourceMatch {
  readonly constraints: Constraints;
  readonly scope: Scope;
  /** The same in any version. Undefined under `matchPolicy: Exact`. */
  private readonly equivalent: Scope | undefined;
  /** Most objects of a cluster are of kinds that it does not list. */
  private readonly kinds: Scope;

  constructor(node: Node) {
    this.constraints = readConstraints(node, { namesMatchGenerateName: false });
    this.scope = constraintsScope(this.constraints);
    const inAnyVersion = readConstraints(node, { namesMatchGenerateName: false, ignoresVersions: true });
    this.equivalent = node.at('matchPolicy').value === 'Exact' ? undefined : constraintsScope(inAnyVersion);
    this.kinds = withoutNames(inAnyVersion.included);
  }

  matches(request: Request, cluster: Cluster): Truth {
    if (cluster.remembered(this, kindKeyOf(request), () => matches(this.kinds, request, cluster)) === false)
      return false;
    const exact = matches(this.scope, request, cluster);
    // Of the built-in resources, only the autoscalers are served in two versions.
    if (!this.equivalent || (isBuiltInGroup(request.group) && request.group !== 'autoscaling')) return exact;
    const converted = matches(this.equivalent, request, cluster);
    return exact === converted
      ? exact
      : new Unknown(`the API server may convert the ${request.kind} to a version that is listed`);
  }
}

/** The `matchConditions` of a policy or webhook. The API server has not looked the Namespace up yet. */
export function testMatchConditions(
  conditions: readonly Expression[],
  request: Request,
  cluster: Cluster,
  params: Value = null,
): CelTruth {
  if (conditions.length === 0) return true;
  const values = { params, namespaceObject: null };
  const scope = bindingsOf(request, cluster, {
    library: NO_LIBRARY,
    values,
    keepsIntegers: cluster.settings.asWritten,
  });
  return allHold(conditions.map((condition) => testCondition(condition, scope)));
}

/** What keeps a request from passing a ValidatingAdmissionPolicy. */
export interface PolicyFailure extends FailedValidation {
  /** It denies whatever the binding's `validationActions` are. */
  readonly alwaysDenies?: boolean;
}

/** One evaluation of a ValidatingAdmissionPolicy whose constraints match. Undefined where its conditions skip it. */
export function evaluatePolicy(
  body: Body,
  params: Value,
  ignoresErrors: boolean,
  request: Request,
  cluster: Cluster,
): PolicyFailure[] | undefined {
  const matched = testMatchConditions(body.conditions, request, cluster, params);
  const source = body.conditions[0]?.node;
  if (matched === false || (isError(matched) && ignoresErrors)) return undefined;
  if (isError(matched) && source)
    return [
      { result: 'error', source, reason: `A match condition of the policy fails: ${matched.message}.` },
    ];

  const options = { library: NO_LIBRARY, values: { params }, keepsIntegers: cluster.settings.asWritten };
  const scope = bindingsOf(request, cluster, { ...options, variables: body.variables });
  const annotations = body.annotations.flatMap(({ program, node }): PolicyFailure[] => {
    const result = runProgram(program, scope);
    return isError(result)
      ? [
          {
            result: 'error',
            source: node,
            reason: `An audit annotation fails: ${result.message}.`,
            alwaysDenies: true,
          },
        ]
      : [];
  });
  const failures: PolicyFailure[] = [...violationsOf(body, request, cluster, options), ...annotations].filter(
    ({ result }) => result !== 'error' || !ignoresErrors,
  );
  if (!isUnknown(matched)) return failures;
  if (failures.length > 0)
    return failures.map((failure) => ({ ...failure, ...uncertain(failure, matched, source) }));
  // A key that may be there may also be missing, and reading it is then an error.
  const closed = bindingsOf(request, cluster, {
    ...options,
    values: { params, namespaceObject: null },
    closed: true,
  });
  const mayFail = body.conditions.some((condition) => isError(testCondition(condition, closed)));
  return mayFail && !ignoresErrors && source ? [{ result: 'unknown', source, reason: matched.reason }] : [];
}
