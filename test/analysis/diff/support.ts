import { diff } from '../../../server/src/analysis/diff';
import { directionOf } from '../../../server/src/analysis/diff/change';
import { ROOT, snapshotOf, type Files } from '../../support/workspace';
import { yamlOf } from '../../support/yaml';

/** A side is objects, or files by name. */
export function compare(before: object[] | Files, after: object[] | Files, options = {}) {
  const [old, now] = [before, after].map((side) => ({
    snapshot: snapshotOf(Array.isArray(side) ? { 'main.yaml': yamlOf(...side) } : side),
    folder: ROOT,
  }));
  const result = diff(old, now, options);
  return { ...result, direction: directionOf(...result.changes), example: result.changes[0]?.example };
}

export const SWAPPED = {
  widened: 'narrowed',
  narrowed: 'widened',
  mixed: 'mixed',
  same: 'same',
  unknown: 'unknown',
};

export function policy(validate: object, rule: object = {}, name = 'psa') {
  const match = { any: [{ resources: { kinds: ['Pod'] } }] };
  return {
    apiVersion: 'kyverno.io/v1',
    kind: 'ClusterPolicy',
    metadata: { name },
    spec: {
      background: false,
      rules: [{ name: 'check', match, validate: { failureAction: 'Enforce', ...validate }, ...rule }],
    },
  };
}

export const standard = (level: string, more: object = {}) => ({
  podSecurity: { level, version: 'latest', ...more },
});

export function exception(
  resources: object | object[],
  spec: object = {},
  name = 'agent',
  policyName = 'psa',
) {
  return {
    apiVersion: 'kyverno.io/v2',
    kind: 'PolicyException',
    metadata: { name, namespace: 'exceptions' },
    spec: {
      exceptions: [{ policyName, ruleNames: ['check'] }],
      match: { any: [resources].flat().map((each) => ({ resources: { kinds: ['Pod'], ...each } })) },
      ...spec,
    },
  };
}

export function celPolicy(expression: string, spec: object = {}) {
  const resourceRules = [
    { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] },
  ];
  return {
    apiVersion: 'policies.kyverno.io/v1',
    kind: 'ValidatingPolicy',
    metadata: { name: 'no-host' },
    spec: {
      validationActions: ['Deny'],
      matchConstraints: { resourceRules },
      validations: [{ expression }],
      ...spec,
    },
  };
}

export function celException(expression: string, spec: object = {}, name = 'agent') {
  return {
    apiVersion: 'policies.kyverno.io/v1',
    kind: 'PolicyException',
    metadata: { name, namespace: 'exceptions' },
    spec: {
      policyRefs: [{ name: 'no-host', kind: 'ValidatingPolicy' }],
      matchConditions: [{ name: 'scope', expression }],
      ...spec,
    },
  };
}

export function exemption(...entries: [namespace: string, name: string, policies?: string[]][]) {
  const exemptions = entries.map(([namespace, name, policies = ['DisallowHostNamespaces']]) => ({
    policies,
    matcher: { namespace, name },
  }));
  return {
    apiVersion: 'uds.dev/v1alpha1',
    kind: 'Exemption',
    metadata: { name: 'agent', namespace: 'uds-policy-exemptions' },
    spec: { exemptions },
  };
}

export function admission(exemptions: object, defaults: object = { enforce: 'restricted' }) {
  const configuration = {
    apiVersion: 'pod-security.admission.config.k8s.io/v1',
    kind: 'PodSecurityConfiguration',
    defaults,
    exemptions,
  };
  return {
    apiVersion: 'apiserver.config.k8s.io/v1',
    kind: 'AdmissionConfiguration',
    plugins: [{ name: 'PodSecurity', configuration }],
  };
}

export function namespace(name: string, labels: object = {}) {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } };
}

export const enforcing = (level: string) => ({ 'pod-security.kubernetes.io/enforce': level });
