import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { diff } from '../../../server/src/analysis/diff';
import { directionOf } from '../../../server/src/analysis/diff/change';
import { inventoryOf } from '../../../server/src/analysis/inventory';
import { evaluatedWorkloads, simulate } from '../../../server/src/analysis/simulate';
import { suggestFor } from '../../../server/src/analysis/suggest';
import { suggestFromDenial } from '../../../server/src/analysis/suggest/denial';
import { boundPolicy } from '../../conformance/generators/admission-policies';
import { clusterOf, ROOT, snapshotOf } from '../../support/workspace';

const PODS = { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] };
const POLICY = {
  matchConstraints: { resourceRules: [PODS] },
  validations: [{ expression: '!object.spec.?hostNetwork.orValue(false)' }],
};
const DENY = { validationActions: ['Deny'] };
const NOT_SHOP = {
  namespaceSelector: {
    matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['shop'] }],
  },
};
const DAEMON_SET = {
  apiVersion: 'apps/v1',
  kind: 'DaemonSet',
  metadata: { name: 'tap', namespace: 'shop' },
  spec: { template: { spec: { hostNetwork: true, containers: [{ name: 'tap', image: 'tap:1' }] } } },
};
const WITH_PARAMS = {
  paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
  validations: [{ expression: "params.data.allowed == 'granted'" }],
};
const REF = { paramRef: { name: 'limits', parameterNotFoundAction: 'Deny' } };
const limits = (allowed: string) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'limits', namespace: 'shop' },
  data: { allowed },
});

const files = (policy = {}, binding = {}, ...more: object[]) => ({
  'main.yaml': [
    ...boundPolicy('no-host', { ...POLICY, ...policy }, { ...DENY, ...binding }),
    DAEMON_SET,
    ...more,
  ]
    .map((object) => stringify(object, { aliasDuplicateObjects: false }))
    .join('---\n'),
});

function simulated(workspace: Record<string, string>) {
  const cluster = clusterOf(workspace);
  return simulate(cluster, evaluatedWorkloads(cluster)[0]);
}

describe('verdicts', () => {
  it('lets the controller in and stops its Pods', () => {
    expect(simulated(files()).admissions.map(({ verdict }) => verdict)).toEqual(['admitted', 'denied']);
  });

  const failing = { validations: [{ expression: 'object.spec.none == 1' }] };
  it.each([
    ['a binding that warns', files({}, { validationActions: ['Warn'] }), 'admitted'],
    ['a binding that leaves the namespace out', files({}, { matchResources: NOT_SHOP }), 'admitted'],
    ['an error', files(failing), 'denied'],
    ['an error that is ignored', files({ ...failing, failurePolicy: 'Ignore' }), 'admitted'],
    ['parameters that allow it', files(WITH_PARAMS, REF, limits('granted')), 'admitted'],
    ['parameters that forbid it', files(WITH_PARAMS, REF, limits('refused')), 'denied'],
    ['parameters that are not in the files', files(WITH_PARAMS, REF), 'unknown'],
    ['a policy that is not in the files', files({}, { policyName: 'other' }), 'unknown'],
    ['a binding that the server refuses', files({}, { validationActions: ['Deny', 'Warn'] }), 'admitted'],
  ])('%s', (_, workspace, verdict) => expect(simulated(workspace).verdict).toBe(verdict));
});

describe('diff', () => {
  const direction = (before, after) =>
    directionOf(
      ...diff({ snapshot: snapshotOf(before), folder: ROOT }, { snapshot: snapshotOf(after), folder: ROOT })
        .changes,
    );
  const excluding = (...resourceNames: string[]) =>
    files({
      matchConstraints: { resourceRules: [PODS], excludeResourceRules: [{ ...PODS, resourceNames }] },
    });

  it.each([
    ['a namespace is left out', files(), files({}, { matchResources: NOT_SHOP }), 'widened'],
    ['the action becomes Deny', files({}, { validationActions: ['Audit'] }), files(), 'narrowed'],
    [
      'a name joins one that only looks like a wildcard',
      excluding('web-*'),
      excluding('web-*', 'web-1'),
      'widened',
    ],
    [
      'a message changes',
      files(),
      files({ validations: [{ ...POLICY.validations[0], message: 'No.' }] }),
      'same',
    ],
    [
      'the parameters change, and let a known Pod in',
      files(WITH_PARAMS, REF, limits('refused')),
      files(WITH_PARAMS, REF, limits('granted')),
      'widened',
    ],
  ])('%s', (_, before, after, expected) => expect(direction(before, after)).toBe(expected));
});

it('lists an exclusion with the workloads that need it', () => {
  const [entry, ...others] = inventoryOf(snapshotOf(files({}, { matchResources: NOT_SHOP })));
  expect(others).toEqual([]);
  expect(entry).toMatchObject({ engine: 'vap', type: 'policy-exclude', waives: ['no-host'] });
  expect(entry.workloads().map(({ name }) => name)).toEqual(['tap']);
});

describe('suggest', () => {
  const WHERE = /binding no-host-0 \(main\.yaml:\d+\).*NotIn.*shop/;

  it('says where the binding would have to change', () => {
    const cluster = clusterOf(files());
    const { outcome, obstacles } = suggestFor(cluster, evaluatedWorkloads(cluster)[0]);
    expect(outcome).toBe('impossible');
    expect(obstacles).toEqual([expect.stringMatching(WHERE)]);
  });

  it('says the same for a pasted denial', () => {
    const message = `Error from server (Forbidden): pods "debug" is forbidden: ValidatingAdmissionPolicy 'no-host' with binding 'no-host-0' denied request: no`;
    expect(suggestFromDenial(message, clusterOf(files()), { namespace: 'shop' }, {})).toMatchObject({
      outcome: 'impossible',
      obstacles: [expect.stringMatching(WHERE)],
    });
  });
});
