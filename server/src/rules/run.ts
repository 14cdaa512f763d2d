import { uniqueBy } from '../model/collections';
import type { Doc } from '../model/document';
import type { Finding } from '../model/finding';
import type { Node, Reader } from '../model/node';
import { isSwitchedOff } from '../sources/objects/shapes';
import type { WorkspaceFile } from '../workspace/file';
import type { Snapshot } from '../workspace/snapshot';
import { withSafetyOfText } from './fix-in-text';
import { RULES } from '.';
import { activeRules } from './active';
import { oneForEachMistake, type RuleReport } from './causes';
import { internalError, reportFailure } from './general/internal-error';
import { throughValues } from './helm-values';
import { ignoreComments } from './ignore-comments';
import { locate } from './locate';
import type { Report, Rule, RuleContext } from './rule';
import { textRules } from './text';
import type { Live } from '../model/live';
import { liveRules } from './general';

interface CheckResult {
  readonly findings: readonly Finding[];
  /** Those that an ignore comment silences. */
  readonly ignored: readonly Finding[];
}

const NO_FINDINGS: CheckResult = { findings: [], ignored: [] };

/** The findings in one file, in the order of its text. */
export function checkFile(snapshot: Snapshot, path: string, rules: readonly Rule[] = RULES): CheckResult {
  const live = snapshot.lives.find(({ file }) => file.path === path);
  if (live)
    return check(
      snapshot,
      fileOf(live),
      rules.filter((rule) => liveRules.includes(rule)),
    );
  const file = snapshot.files.get(path);
  return file && isChecked(file) ? check(snapshot, file, rules) : NO_FINDINGS;
}

function fileOf({ file: source, objects }: Live): WorkspaceFile {
  const roots = [...objects.values()].map(({ root }) => root);
  const nothing = {
    docs: [],
    writtenRoots: [],
    unread: [],
    renderFailures: [],
    chart: undefined,
    missingEntry: undefined,
  };
  return { ...nothing, source, role: 'manifest', isTestData: false, roots };
}

/** The same for some of the file's documents. */
export function checkPart(snapshot: Snapshot, file: WorkspaceFile, docs: ReadonlySet<Doc>): CheckResult {
  const others = new Set(file.docs.filter((doc) => !docs.has(doc)));
  const isInPart = ({ doc }: Node): boolean => !others.has(doc);
  const part = {
    ...file,
    docs: [...docs],
    roots: file.roots.filter(isInPart),
    writtenRoots: file.writtenRoots.filter(isInPart),
  };
  return check(snapshot, part, RULES);
}

/** Only what the file's text shows, with no verdict on a workload. */
export function checkText(snapshot: Snapshot, file: WorkspaceFile): CheckResult {
  return check(snapshot, { ...file, roots: [] }, RULES);
}

function check(snapshot: Snapshot, file: WorkspaceFile, rules: readonly Rule[]): CheckResult {
  const { path } = file.source;
  const severities = snapshot.configOf(path).rules;
  const clusters = snapshot.clustersOf(path);
  const active = activeRules(rules, file, severities);
  const found = clusters.flatMap((cluster) => {
    const context: RuleContext = {
      file,
      cluster,
      clusters,
      rules,
      units: snapshot.units,
      written: readerOver(file.writtenRoots),
      // A copy of an object that the cluster took from another file is checked by its text alone.
      deployed: readerOver(cluster.among(file.roots)),
    };
    const reports = reportsOf(active, context);
    if (reports.length === 0) return [];
    return oneForEachMistake(reports).map(({ rule, report }) =>
      withSafetyOfText(
        findingOf(rule, throughValues(ifSwitchedOn(ifReal(report, rule, file)), file, snapshot)),
      ),
    );
  });
  if (found.length === 0) return NO_FINDINGS;
  const all = uniqueBy(found, ({ rule, span, message }) => `${rule} ${span.start} ${message}`)
    .map((finding) => {
      const severity = severities[finding.rule];
      return severity && severity !== 'off' ? { ...finding, severity } : finding;
    })
    .sort((a, b) => a.span.start - b.span.start);
  const comments = ignoreComments(file.source);
  const isIgnored = ({ rule, span }: Finding): boolean =>
    comments.some(
      ({ rules: ids, covers }) =>
        covers.start <= span.start && span.start <= covers.end && ids.some(({ id }) => id === rule),
    );
  const ignored = new Set(all.filter(isIgnored));
  return { findings: all.filter((finding) => !ignored.has(finding)), ignored: [...ignored] };
}

/** A chart's values often hold a sample with `enabled: false`, which harms nobody until it is switched on. */
function ifSwitchedOn(report: Report): Report {
  const node = 'doc' in report.at ? report.at : 'node' in report.at ? report.at.node : undefined;
  return node && isSwitchedOff(node) ? { ...report, severity: 'hint' } : report;
}

/** A test's exception reaches no real cluster, and is often wrong on purpose. */
function ifReal(report: Report, rule: Rule, { isTestData }: WorkspaceFile): Report {
  const isLoud = ['error', 'warning'].includes(report.severity ?? rule.severity);
  return isTestData && isLoud && !textRules.includes(rule) ? { ...report, severity: 'info' } : report;
}

function isChecked({ role, docs, roots, writtenRoots, renderFailures }: WorkspaceFile): boolean {
  // Of a fixture, only the exceptions and the YAML are checked.
  if (role === 'fixture') return writtenRoots.length > 0 || docs.some(({ problems }) => problems.length > 0);
  if (role === 'unread-config') return true;
  return role !== 'borrowed' && docs.length + roots.length + renderFailures.length > 0;
}

/** One rule's failure must not cost the user the others' findings. */
function reportsOf(rules: readonly Rule[], context: RuleContext): RuleReport[] {
  const { source } = context.file;
  // Nearly every rule finds nothing in nearly every file, so one list serves them all.
  const reports: RuleReport[] = [];
  for (const rule of rules) {
    try {
      for (const report of rule.check(context))
        if (locate(report.at).file.path === source.path) reports.push({ rule, report });
    } catch (error) {
      reports.push({ rule: internalError, report: reportFailure(rule, source, error) });
    }
  }
  return reports;
}

/** Most rules ask the same few readers. */
function readerOver(roots: readonly Node[]): RuleContext['written'] {
  const known = new Map<Reader<unknown>, readonly unknown[]>();
  return <T>(reader: Reader<T>) => {
    let found = known.get(reader);
    if (!found) known.set(reader, (found = roots.flatMap((root) => root.read(reader))));
    return found as readonly T[];
  };
}

function findingOf(rule: Rule, report: Report): Finding {
  return {
    ...locate(report.at),
    rule: rule.id,
    severity: report.severity ?? rule.severity,
    message: report.message,
    // What is only assumed is in no file that a person could open.
    related: (report.related ?? [])
      .map(({ at, message }) => ({ ...locate(at), message }))
      .filter(({ file }) => file.text !== ''),
    fixes: report.fixes ?? [],
  };
}
