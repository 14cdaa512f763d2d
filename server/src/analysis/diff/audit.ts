import type { Cluster } from '../../model/cluster';
import { activeEngines } from '../../plugin/engines';
import { REQUIREMENT_SOURCES } from '../requirements/source';
import type { Change } from './change';
import { compareClusters } from './compare';

const EFFECT = 'No longer reported, and exempt once the policy enforces';

/** Adds what opens up under policies that only audit. No verdict changes today, but reports stop, and one will. */
export function withAuditChanges(
  changes: readonly Change[],
  before: Cluster,
  after: Cluster,
  sharers: number,
): Change[] {
  if (![before, after].some(audits)) return [...changes];
  const known = new Map(changes.map((change) => [change.subject, change]));
  const opened = compareClusters(enforcing(before), enforcing(after), sharers).changes.filter(
    ({ subject, opens }) => opens !== 'no' && (known.get(subject)?.opens ?? 'no') === 'no',
  );
  for (const change of opened) {
    const { subject, opens, summary, example } = change;
    const today = known.get(subject);
    const audit =
      opens === 'yes'
        ? `${summary} That policy only audits. ${EFFECT}.`
        : `${summary} This is under a policy that only audits.`;
    known.set(subject, {
      ...change,
      isAuditOnly: true,
      closes: today?.closes ?? 'no',
      summary: today && today.closes !== 'no' ? `${today.summary} ${audit}` : audit,
      example: example && {
        ...example,
        verified: false,
        effect: `is no longer reported by ${example.rule}, and is exempt once it enforces`,
      },
    });
  }
  return [...known.values()];
}

function audits(cluster: Cluster): boolean {
  return (
    cluster.settings.enforce !== true &&
    cluster.derive(activeEngines).some(({ id }) => REQUIREMENT_SOURCES.of({ engine: id }).audits?.(cluster))
  );
}

function enforcing(cluster: Cluster): Cluster {
  return cluster.with({ settings: { ...cluster.settings, enforce: true } });
}
