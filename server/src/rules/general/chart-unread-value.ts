import { groupBy } from '../../model/collections';
import { perObject } from '../../model/memo';
import type { DeployedUnit } from '../../workspace/deployed';
import type { Rule } from '../rule';

export const chartUnreadValue: Rule = {
  id: 'chart-unread-value',
  severity: 'warning',
  summary: 'A release gives exceptions to a chart whose templates do not read them',
  check: ({ file, units }) =>
    (unreadValuesByFile(units).get(file.source.path) ?? []).map(({ node, chart }) => ({
      at: { node, part: 'key' as const },
      message: `No template of ${chart} reads ${String(node.step)}, so Helm drops it without a word and nothing is exempt. Use the key that the chart's values.yaml has, or deploy the exception as a manifest.`,
    })),
};

const unreadValuesByFile = perObject((units: readonly DeployedUnit[]) =>
  groupBy(
    units.flatMap(({ unit, expansion }) =>
      expansion.unreadValues.map((node) => ({ node, chart: expansion.builds[0] ?? unit.title })),
    ),
    ({ node }) => node.file.path,
  ),
);
