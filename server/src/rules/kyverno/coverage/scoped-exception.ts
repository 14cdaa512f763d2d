import type { Simulation } from '../../../analysis/simulate';
import { kyvernoExceptionNamespace } from '../../../analysis/suggest/draft';
import { type PodSecurityEntry } from '../../../engines/kyverno/legacy/exceptions';
import type { LegacyPolicy, LegacyRule } from '../../../engines/kyverno/legacy/policies';
import { imageOf } from '../../../engines/kyverno/pod-security/entries';
import { patternFor } from '../../../engines/kyverno/pod-security/images';
import type { Cluster } from '../../../model/cluster';
import { unique } from '../../../model/collections';
import type { Violation } from '../../../model/decision';
import { display, prefixOf } from '../../../model/unknown';
import { toJson, withValue, type Json } from '../../../model/value';
import type { Request } from '../../../model/workload';

/** A workload that passes only because of an entry of the policy's own `exclude`. */
export interface Beneficiary {
  readonly simulation: Simulation;
  readonly violations: readonly Violation[];
}

const BLANK_SCOPE = { resources: { namespaces: ['replace-with-namespace'], names: ['replace-with-name*'] } };

/** An exception that does for these workloads what the entry does for all. */
export function scopedException(
  policy: LegacyPolicy,
  rule: LegacyRule,
  entry: PodSecurityEntry,
  users: readonly Beneficiary[],
  cluster: Cluster,
): Json {
  const needs = users.flatMap(({ simulation: { workload }, violations }) =>
    violations.map((violation) => ({ workload, violation })),
  );
  const images = needs.map(imageOf);
  const narrowed = entry.images.length > 0 && images.length > 0 && !images.includes(undefined);
  const forms = policy.rules.filter(({ node }) => node === rule.node).map(({ name }) => display(name));
  const used = forms.filter((name) => needs.some(({ violation }) => violation.rule === name));
  const [only, other] = users;
  const owner = display(only && !other ? only.simulation.workload.name : policy.name);
  const control =
    display(entry.controlName.text ?? '')
      .toLowerCase()
      .match(/[a-z]+/g) ?? [];
  return {
    apiVersion: 'kyverno.io/v2',
    kind: 'PolicyException',
    metadata: {
      name: [owner, ...control].join('-'),
      namespace: display(kyvernoExceptionNamespace(cluster) ?? 'policy-exceptions'),
    },
    spec: {
      exceptions: [{ policyName: display(policy.key), ruleNames: used.length > 0 ? used : forms }],
      match: { any: users.length > 0 ? users.map(filterFor) : [BLANK_SCOPE] },
      podSecurity: [
        toJson(
          narrowed
            ? withValue(entry.node.value, ['images'], unique(images.map((image) => patternFor(image ?? ''))))
            : entry.node.value,
        ),
      ],
    },
  };
}

/** The pattern for `names` that reaches a request of a workload's chain. */
export function namePatternFor({ name, workload }: Request): string {
  if (typeof name === 'string') return name;
  return `${prefixOf(name).slice(0, prefixOf(workload.name).length + 1)}*`;
}

function filterFor({ simulation: { workload, admissions } }: Beneficiary): Json {
  const requests = admissions.map(({ request }) => request);
  return {
    resources: {
      kinds: requests.map(({ kind }) => kind),
      namespaces: [display(workload.namespace ?? '')],
      names: unique(requests.map(namePatternFor)),
    },
  };
}
