import type { Random } from '../../support/random';
import { someOf } from './workloads';

/** A `match` for a legacy exception, which more often than not holds for the workload. */
export function randomExceptionMatch(random: Random, { kind, metadata: { name, namespace } }: any) {
  const filter = () => ({
    resources: {
      ...someOf(random, 0.6, {
        kinds: () =>
          random.pick([
            [kind],
            [kind],
            ['Pod', kind],
            ['*'],
            ['Pod'],
            [`v1/${kind}`],
            [`apps/v1/${kind}`],
            [`apps/${kind}`],
            [`${kind}/*`],
            ['*Set', 'P?d'],
          ]),
        namespaces: () => random.pick([[namespace], [namespace], ['team-*'], ['*'], ['other']]),
      }),
      ...someOf(random, 0.12, {
        names: () => random.pick([[name], ['agent*'], ['agent-?', 'web'], [`${name}-*`]]),
        annotations: () => random.pick<object>([{ team: 'ops' }, { 'te*': '*' }]),
        selector: () => randomSelector(random, 'app', ['agent', 'web']),
        namespaceSelector: () => randomSelector(random, 'tier', ['infra', 'apps']),
        operations: () => ['DELETE'],
      }),
    },
  });
  return { [random.chance(0.8) ? 'any' : 'all']: random.times(1, 2, filter) };
}

export function randomSelector(random: Random, key: string, values: string[]) {
  const value = random.pick(values);
  return random.pick<object>([
    { matchLabels: { [key]: value } },
    { matchLabels: { [key]: `${value[0]}*` } },
    { matchLabels: { '*': value } },
    { matchExpressions: [{ key, operator: random.pick(['In', 'NotIn']), values: [value] }] },
    { matchExpressions: [{ key, operator: 'In', values: ['*'] }] },
    {
      matchExpressions: [
        { key: random.pick([key, 'absent']), operator: random.pick(['Exists', 'DoesNotExist']) },
      ],
    },
  ]);
}

export function randomRuleNames(random: Random, rule: string) {
  const all = [rule, `autogen-${rule}`, `autogen-cronjob-${rule}`];
  return random.pick([all, all, all, ['*'], [`*${rule}`], [`${rule}*`], random.some(all, 1, 2)]);
}

export function legacyException(name: string, spec: object) {
  return {
    apiVersion: 'kyverno.io/v2',
    kind: 'PolicyException',
    metadata: { name, namespace: 'exceptions' },
    spec,
  };
}
