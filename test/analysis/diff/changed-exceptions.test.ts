import { describe, expect, it } from 'vitest';
import { nearChanges } from '../../../server/src/analysis/diff/changed-exceptions';
import { readExceptions } from '../../../server/src/plugin/engines';
import { clusterOf } from '../../support/workspace';
import { yamlOf } from '../../support/yaml';
import { compare, exception, policy, standard } from './support';

const BASELINE = policy(standard('baseline'));
const scoped = (name: string, resources: object) => exception(resources, {}, name);
const labelled = (app: string) => ({ selector: { matchLabels: { app } } });
const OTHERS = [
  scoped('other-namespace', { namespaces: ['bank'] }),
  scoped('other-name', { namespaces: ['shop'], names: ['db-*'] }),
  scoped('other-label', { namespaces: ['shop'], ...labelled('db') }),
  scoped('shorter-name', { namespaces: ['shop'], names: ['w*'] }),
  scoped('longer-name', { names: ['web-api'] }),
];
const ADDED = scoped('added', { namespaces: ['shop'], names: ['web*'], ...labelled('web') });

function keptOf(before: object[], after: object[]) {
  const [old, now] = [before, after].map((side) => clusterOf({ 'main.yaml': yamlOf(...side) }));
  return nearChanges(old, now)[1]
    .collect(readExceptions)
    .map(({ name }) => name);
}

describe('a diff of exceptions alone', () => {
  it('keeps those that may share a request with a changed one', () => {
    expect(keptOf([BASELINE, ...OTHERS], [BASELINE, ...OTHERS, ADDED])).toEqual([
      'shorter-name',
      'longer-name',
      'added',
    ]);
    expect(compare([BASELINE, ...OTHERS], [BASELINE, ...OTHERS, ADDED]).direction).toBe('same');
  });

  it('keeps all once a policy changes too', () => {
    expect(keptOf([BASELINE, ...OTHERS], [policy(standard('restricted')), ...OTHERS])).toHaveLength(5);
  });

  it("lists the workloads that a flag in Kyverno's own Deployment decides", () => {
    const kyverno = (isOn: boolean) => {
      const args = [`--enablePolicyException=${isOn}`, '--exceptionNamespace=*'];
      const containers = [{ name: 'kyverno', image: 'reg.kyverno.io/kyverno/kyverno:v1.17.1', args }];
      const metadata = { name: 'kyverno-admission-controller', namespace: 'kyverno' };
      return {
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        metadata,
        spec: { template: { spec: { containers } } },
      };
    };
    const spec = { hostPID: true, containers: [{ name: 'agent', image: 'agent:1' }] };
    const agent = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'agent', namespace: 'bank' }, spec };
    const [before, after] = [false, true].map((isOn) => [BASELINE, ...OTHERS, agent, kyverno(isOn)]);
    expect(compare(before, after)).toMatchObject({
      direction: 'widened',
      workloads: [{ workload: { name: 'agent' }, before: 'denied', after: 'admitted' }],
    });
  });
});
