import { celObjects, legacyObjects, versionsOf } from '../../analysis/diff/generate';
import { compare } from '../../analysis/diff/support';
import { WORLDS } from '../../analysis/diff/worlds';
import { Random } from '../../support/random';
import { kyvernoOutput } from '../kyverno-cli';
import type { Suite } from '../suite';

type Case = ReturnType<typeof generate>;

/** The CLI compiles every CEL policy again for every resource. */
const BATCH = { legacy: 25, cel: 8 };

/** Each has a policy of its own, so that many can share one run. */
function generate(random: Random, id: number) {
  const [policy, isCel] = [`policy-${id}`, id % 4 === 3];
  const versions = versionsOf(random, (pick) =>
    isCel ? celObjects(random, pick) : legacyObjects(random, pick, policy),
  );
  const sides: [any[], any[]] = JSON.parse(
    JSON.stringify(versions).replaceAll('no-host', policy).replaceAll('agent-', `${policy}-`),
  );
  const { direction, changes } = compare(...sides, { ignoresAudit: true });
  const example = changes.find((change) => change.example)?.example;
  const audited = compare(...sides).changes.find((change) =>
    change.example?.effect?.includes('reported'),
  )?.example;
  return {
    auditedExample: audited?.stillDeniedBy.length ? undefined : audited?.object,
    policy,
    isCel,
    sides,
    direction,
    example: example?.stillDeniedBy.length ? undefined : example?.object,
  };
}

/** For each case, the uids of the resources that its policy denies, or `withAudit`, reports. */
async function deniedIn(batch: Case[], resources: any[], side: 0 | 1, withAudit = false) {
  const objects = batch.flatMap(({ sides }) => sides[side]);
  const [exceptions, policies] = [true, false].map((wanted) =>
    objects.filter(({ kind }) => (kind === 'PolicyException') === wanted),
  );
  // The flag tells Audit from Enforce, but turns every failure of a ValidatingPolicy into a warning.
  const flags = [
    '--policy-report',
    '--output-format',
    'json',
    ...(batch[0].isCel || withAudit ? [] : ['--audit-warn']),
  ];
  const { stdout, stderr } = await kyvernoOutput({ policies, exceptions, resources }, ...flags);
  if (!stdout.includes('{')) throw new Error(`kyverno apply failed: ${stdout}${stderr}`);
  const denials = stdout
    .split('\n')
    .flatMap((line) => (line.startsWith('{') ? (JSON.parse(line).results ?? []) : []))
    .filter(({ result }) => ['fail', 'error'].includes(result));
  return batch.map(
    ({ policy }) =>
      new Set(denials.filter((each) => each.policy === policy).map((each) => each.resources[0].uid)),
  );
}

/** Resources share names, so a uid tells them apart in the report. */
const withUid = (object: any, uid: string) => ({ ...object, metadata: { ...object.metadata, uid } });

async function disagreementsIn(batch: Case[]) {
  const probes = WORLDS[Number(batch[0].isCel)].objects.map((object, index) =>
    withUid(object, `probe-${index}`),
  );
  const resources = [
    ...probes,
    ...batch.flatMap(({ example, policy }) => (example ? withUid(example, policy) : [])),
  ];
  const [before, after] = [await deniedIn(batch, resources, 0), await deniedIn(batch, resources, 1)];
  return batch.flatMap(({ policy, direction, example, sides }, at) => {
    const onlyIn = (one: Set<string>, other: Set<string>) =>
      resources.find(({ metadata: { uid } }) => one.has(uid) && !other.has(uid));
    const problems = [
      example && (!before[at].has(policy) || after[at].has(policy)) && ['its example is not freed', example],
      ['same', 'narrowed'].includes(direction) && ['this is freed', onlyIn(before[at], after[at])],
      ['same', 'widened'].includes(direction) && ['this is newly denied', onlyIn(after[at], before[at])],
    ];
    return problems.flatMap((problem: any) =>
      problem?.[1]
        ? `${direction}, but ${problem[0]}: ${JSON.stringify({ resource: problem[1], sides })}`
        : [],
    );
  });
}

async function auditDisagreementsIn(batch: Case[]) {
  const resources = batch.map(({ auditedExample, policy }) => withUid(auditedExample, policy));
  const [before, after] = [
    await deniedIn(batch, resources, 0, true),
    await deniedIn(batch, resources, 1, true),
  ];
  return batch.flatMap(({ policy, auditedExample, sides }, at) =>
    before[at].has(policy) && !after[at].has(policy)
      ? []
      : `its example is reported as before: ${JSON.stringify({ resource: auditedExample, sides })}`,
  );
}

export const suite: Suite = {
  about:
    'every answer of diff against kyverno apply: an example is freed, and no probe moves in a way that is ruled out',
  needs: ['kyverno'],
  cases: { full: 200, short: 16 },
  mostUnknown: 0.05,
  async run({ seed, cases }) {
    const random = new Random(seed);
    const all = Array.from({ length: cases }, (_, id) => generate(random, id));
    const disagreements: string[] = [];
    for (const isCel of [false, true]) {
      const family = all.filter((each) => each.isCel === isCel);
      const audited = family.filter(({ auditedExample }) => auditedExample);
      if (audited.length > 0) disagreements.push(...(await auditDisagreementsIn(audited)));
      while (family.length > 0)
        disagreements.push(...(await disagreementsIn(family.splice(0, isCel ? BATCH.cel : BATCH.legacy))));
    }
    const amount = (direction: string) => all.filter((each) => each.direction === direction).length;
    const tally = ['same', 'narrowed', 'widened', 'mixed'].map(
      (direction) => `${amount(direction)} ${direction}`,
    );
    return {
      compared: cases,
      unknown: amount('unknown'),
      disagreements,
      notes: [
        `${tally.join(', ')}; ${all.filter(({ example }) => example).length} examples, and ${all.filter(({ auditedExample }) => auditedExample).length} under Audit`,
      ],
    };
  },
};
