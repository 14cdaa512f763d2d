import { parseAllDocuments } from 'yaml';
import { simulate } from '../../../server/src/analysis/simulate';
import { suggestFor } from '../../../server/src/analysis/suggest';
import { suggestionAsYaml } from '../../../server/src/analysis/suggest/write';
import { podOwner } from '../../../server/src/engines/requests/kinds';
import { readWorkloads } from '../../../server/src/engines/requests/workloads';
import { Cluster } from '../../../server/src/model/cluster';
import { defaultSettings } from '../../../server/src/model/settings';
import { isUnknown, sampleOf } from '../../../server/src/model/unknown';
import { checkFile } from '../../../server/src/rules/run';
import { toYaml } from '../../../server/src/text/write';
import { Random } from '../../support/random';
import { snapshotOf, TODAY } from '../../support/workspace';
import { kyvernoApply } from '../kyverno-cli';
import { FAMILIES, randomCase } from '../suggestions/cases';
import type { Suite } from '../suite';

type Case = ReturnType<typeof blockedCase>;

const BATCH = 13;

export const suite: Suite = {
  about: 'suggested exceptions for generated blocked workloads against the Kyverno CLI',
  needs: ['kyverno'],
  cases: { full: 300, short: 25 },
  async run({ seed, cases }) {
    const random = new Random(seed);
    const all = Array.from({ length: cases }, (_, id) => blockedCase(random, id));
    const disagreements = all.flatMap((each) => warningsOn(each).map((warning) => describe(each, warning)));
    let requests = 0;
    for (let start = 0; start < cases; start += BATCH) {
      const batch = all.slice(start, start + BATCH);
      for (const trial of ['blocked', 'admitted', 'strangers', 'sidecar'] as const) {
        const chains = batch.flatMap((each) => chainsFor(trial, each).map((chain) => ({ each, chain })));
        if (chains.length === 0) continue;
        const results = await kyvernoApply({
          policies: batch.map(({ policy }) => policy),
          exceptions: trial === 'blocked' ? [] : batch.flatMap(({ exceptions }) => exceptions),
          resources: chains.flatMap(({ chain }) => chain),
        });
        for (const { each, chain } of chains) {
          requests += chain.length;
          const own = results.filter(({ policy, kind, namespace, name }) =>
            chain.some(
              (object) =>
                policy === each.policy.metadata.name &&
                object.kind === kind &&
                object.metadata.namespace === namespace &&
                object.metadata.name === name,
            ),
          );
          const denied = own.some(({ result }) => result === 'fail');
          if (
            own.length === 0 ||
            own.some(({ result }) => result === 'error') ||
            denied === (trial === 'admitted')
          ) {
            disagreements.push(
              describe(
                each,
                `${trial}: Kyverno said ${own.map(({ kind, result, message }) => `${kind} ${result} ${message}`).join('; ')}`,
              ),
            );
          }
        }
      }
    }
    const tally = FAMILIES.map(
      (family) => `${all.filter((each) => each.family === family).length} ${family}`,
    );
    return {
      compared: cases,
      unknown: 0,
      disagreements,
      notes: [`${tally.join(', ')}; Kyverno judged ${requests} requests`],
    };
  },
};

function blockedCase(random: Random, id: number) {
  for (;;) {
    const generated = randomCase(random, id);
    const cluster = Cluster.of([generated.workload, generated.policy], defaultSettings(TODAY));
    const [workload] = cluster.collect(readWorkloads);
    if (simulate(cluster, workload).verdict !== 'denied') continue;
    const yaml = suggestionAsYaml(suggestFor(cluster, workload, { reason: 'Generated' }));
    return { ...generated, yaml, exceptions: parseAllDocuments(yaml).map((document) => document.toJS()) };
  }
}

function chainsFor(trial: string, { workload, family, namespaces }: Case) {
  const moved = (metadata: object) =>
    chainOf({ ...workload, metadata: { ...workload.metadata, ...metadata } });
  if (trial === 'strangers') return [moved({ namespace: namespaces[1] }), moved({ name: 'unrelated' })];
  if (trial !== 'sidecar') return [chainOf(workload)];
  if (family !== 'podSecurity') return [];
  const joined = structuredClone(workload);
  const { containers } = podOwner(joined.kind)!.podPath.reduce((inner, key) => inner[key], joined).spec;
  const image = containers[0].image.replace(/(:|$)/, '-debug$1');
  const securityContext = { ...containers[0].securityContext, privileged: true };
  containers.push({ name: 'sidecar', image, securityContext });
  return [chainOf(joined)];
}

/** The objects that reach admission, ReplicaSets included, with a sample for each generated part. */
function chainOf(object: any): any[] {
  const cluster = Cluster.of([object], defaultSettings(TODAY));
  const { admissions } = simulate(cluster, cluster.collect(readWorkloads)[0]);
  return admissions.map(({ request }) =>
    JSON.parse(JSON.stringify(request.object, (_, value) => (isUnknown(value) ? sampleOf(value) : value))),
  );
}

function warningsOn({ workload, policy, yaml }: Case) {
  const snapshot = snapshotOf({
    'workload.yaml': toYaml(JSON.parse(JSON.stringify(workload))),
    'policy.yaml': toYaml(policy as any),
    'exception.yaml': yaml,
  });
  return [...snapshot.files.keys()]
    .flatMap((path) => checkFile(snapshot, path).findings)
    .filter(({ severity }) => severity === 'error' || severity === 'warning')
    .map(({ rule, message }) => `${rule}: ${message}`);
}

function describe({ id, workload, policy, exceptions }: Case, problem: string) {
  return `case ${id}, ${problem} ${JSON.stringify({ workload, policy, exceptions })}`;
}
