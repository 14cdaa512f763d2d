import { describeGap, unreadNear } from '../../analysis/unread-near';
import type { Cluster } from '../../model/cluster';
import type { Exception } from '../../model/exception';
import { subjectOf, type ContainerCoverage, type Coverage } from '../../analysis/coverage';
import type { Simulation } from '../../analysis/simulate';
import { unique } from '../../model/collections';
import type { Violation } from '../../model/decision';
import { answerOf } from '../../model/truth';
import { isUnknown } from '../../model/unknown';
import { count, listOf } from '../../model/wording';

/** For an exception that matches no known workload. */
export function withoutWorkloads(cluster: Cluster, { node, footprints }: Exception): string {
  const gap = describeGap(unreadNear(cluster, node, footprints));
  return gap === undefined ? 'matches no workload in this workspace' : `matches no known workload: ${gap}`;
}

/** `covers 1 of 3 containers in 1 workload` */
export function summaryOf(coverages: readonly Coverage[]): string {
  const parts = coverages.flatMap(({ containers }) => containers);
  const containers = parts.filter(({ container }) => container !== undefined);
  const objects = parts.filter(({ container }) => container === undefined);
  const unknown = parts.filter((part) => isUnknown(part.covered)).length;
  // "covers 0" would read as a verdict.
  const isOpen = unknown > 0 && !parts.some((part) => part.covered === true);
  const covered = (among: readonly ContainerCoverage[]): number =>
    among.filter((part) => (isOpen ? isUnknown(part.covered) : part.covered === true)).length;
  const workloads = count(coverages.length - objects.length, 'workload');
  const shares = [
    containers.length > 0 &&
      `${covered(containers)} of ${count(containers.length, 'container')} in ${workloads}`,
    objects.length > 0 && `${covered(objects)} of ${count(objects.length, 'object')}`,
  ].filter((share) => share !== false);
  const denied = coverages.filter(({ simulation }) => simulation.verdict === 'denied').length;
  return [
    `${isOpen ? 'may cover' : 'covers'} ${listOf(shares)}`,
    ...(unknown > 0 && !isOpen ? [`may cover ${unknown} more`] : []),
    ...(denied > 0 ? [coverages.length === 1 ? 'still denied' : `${denied} still denied`] : []),
  ].join(' · ');
}

export function describeCovered({ covered, needed }: ContainerCoverage): string {
  const words = {
    yes: needed ? 'covered' : 'covered without need',
    no: 'not covered',
    unknown: 'may be covered',
  };
  return words[answerOf(covered)];
}

/** `denied: Capabilities and Seccomp` */
export function describeVerdict({ verdict, violations }: Simulation): string {
  if (verdict === 'denied') return `denied: ${subjectsOf(violations, 'blocked')}`;
  if (verdict === 'unknown') return `may be denied: ${subjectsOf(violations, 'unknown')}`;
  const waived = subjectsOf(violations, 'waived');
  return waived ? `admitted, with ${waived} waived` : 'admitted';
}

function subjectsOf(violations: readonly Violation[], status: Violation['status']): string {
  return listOf(unique(violations.filter((each) => each.status === status).map(subjectOf)), 'and', 3);
}
