import { subjectOf } from '../../analysis/coverage';
import { simulate } from '../../analysis/simulate';
import { unique } from '../../model/collections';
import { shownStatus, type Violation } from '../../model/decision';
import type { Node } from '../../model/node';
import { listOf } from '../../model/wording';
import type { FileContext } from '../provider';
import { workloadsIn } from './subjects';

interface Hint {
  readonly after: Node;
  readonly label: string;
  readonly tooltip: string;
}

const STATUSES = ['blocked', 'unknown', 'waived', 'audited'] as const;

/** Beside each container's name, what it breaks and how that ends. */
export function containerHints(context: FileContext): Hint[] {
  return workloadsIn(context).flatMap((workload) => {
    const { violations } = simulate(context.cluster, workload);
    return workload.containers.flatMap(({ name, node }) => {
      const own = violations.filter(({ container }) => container === name);
      const label = labelOf(own);
      const tooltip = unique(own.map(({ reason }) => reason)).join('\n');
      return label && node.at('name').isSet ? [{ after: node.at('name'), label, tooltip }] : [];
    });
  });
}

/** VS Code cuts a long hint off, so a control that several policies check stands once, under its worst status. */
function labelOf(violations: readonly Violation[]): string {
  const worstOf = (subject: string): string | undefined =>
    STATUSES.find((status) =>
      violations.some((each) => subjectOf(each) === subject && shownStatus(each) === status),
    );
  const subjects = unique(violations.map(subjectOf));
  return STATUSES.flatMap((status) => {
    const own = subjects.filter((subject) => worstOf(subject) === status);
    return own.length > 0 ? `${status}: ${listOf(own, 'and', 3)}` : [];
  }).join(' · ');
}
