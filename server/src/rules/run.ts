import type { Cluster } from '../model/cluster';
import { uniqueBy } from '../model/collections';
import type { Finding } from '../model/finding';
import type { WorkspaceFile } from '../workspace/file';
import type { Snapshot } from '../workspace/snapshot';
import { RULES } from '.';
import { locate } from './locate';
import type { Report, Rule, RuleContext } from './rule';

export interface CheckResult {
  readonly findings: readonly Finding[];
  /** Those that an ignore comment silences. */
  readonly ignored: readonly Finding[];
}

/** The findings in one file, in the order of its text. */
export function checkFile(snapshot: Snapshot, path: string, rules: readonly Rule[] = RULES): CheckResult {
  const file = snapshot.files.get(path);
  if (!file) return { findings: [], ignored: [] };
  const all = snapshot.clustersOf(path).flatMap((cluster) => {
    const context = contextOf(file, cluster);
    return rules.flatMap((rule) => [...rule.check(context)].map((report) => findingOf(rule, report)));
  });
  const findings = uniqueBy(all, ({ rule, span, message }) => `${rule} ${span.start} ${message}`);
  return { findings: findings.sort((a, b) => a.span.start - b.span.start), ignored: [] };
}

function contextOf(file: WorkspaceFile, cluster: Cluster): RuleContext {
  return {
    file,
    cluster,
    written: (reader) => file.writtenRoots.flatMap((root) => root.read(reader)),
    deployed: (reader) => file.roots.flatMap((root) => root.read(reader)),
  };
}

function findingOf(rule: Rule, report: Report): Finding {
  return {
    ...locate(report.at),
    rule: rule.id,
    severity: report.severity ?? rule.severity,
    message: report.message,
    related: (report.related ?? []).map(({ at, message }) => ({ ...locate(at), message })),
    fixes: report.fixes ?? [],
  };
}
