import type { SourceFile } from '../model/document';
import type { Finding, Location } from '../model/finding';
import { checkPart, checkText } from '../rules/run';
import type { WorkspaceFile } from '../workspace/file';
import type { Snapshot } from '../workspace/snapshot';
import { reachesMany } from './groundwork';

/** Below this, checking every document of a file at each keystroke is quick enough. */
const MANY_DOCUMENTS = 20;

export interface Checked {
  readonly file: WorkspaceFile;
  readonly findings: readonly Finding[];
}

/**
 * While someone types in a file of many documents: fresh findings for the documents that changed, and for the
 * others their last ones, moved along. They have no fixes, and the whole file is checked at the next pause.
 */
export function quickFindings(snapshot: Snapshot, file: WorkspaceFile, last: Checked): Finding[] | undefined {
  const known = new Set(last.file.docs);
  const changed = new Set(file.docs.filter((doc) => !known.has(doc)));
  const isInPart = file.docs.length >= MANY_DOCUMENTS && changed.size <= file.docs.length / 2;
  const checked = isInPart ? file.roots.filter(({ doc }) => !known.has(doc)) : file.roots;
  if (reachesMany(snapshot, file.source.path, checked)) return withoutWorkloads(snapshot, file, last);
  if (!isInPart) return undefined;
  const stretches = file.docs.map((doc, index) => ({
    doc,
    start: index === 0 ? 0 : doc.span([], 'entry').start,
  }));
  const isInChanged = ({ span }: Location): boolean => {
    const doc = stretches.findLast(({ start }) => start <= span.start)?.doc;
    return !doc || changed.has(doc);
  };
  const move = mover(last.file, file);
  const kept = last.findings.flatMap((finding) => {
    const moved = move(finding);
    return moved && !isInChanged(moved)
      ? [{ ...moved, related: finding.related.flatMap((each) => move(each) ?? []), fixes: [] }]
      : [];
  });
  const fresh = checkPart(snapshot, file, changed).findings.filter(isInChanged);
  return [...kept, ...fresh].sort((a, b) => a.span.start - b.span.start);
}

/**
 * While someone types in an exception that reaches many workloads: fresh findings on its text, and the last ones
 * that point at a workload, moved along.
 */
function withoutWorkloads(snapshot: Snapshot, file: WorkspaceFile, last: Checked): Finding[] {
  const fresh = checkText(snapshot, file).findings;
  const move = mover(last.file, file);
  const kept = last.findings.flatMap((finding) => {
    const moved = finding.related.some((each) => each.file.path !== file.source.path)
      ? move(finding)
      : undefined;
    const isFresh = fresh.some(({ rule, span }) => rule === finding.rule && span.start === moved?.span.start);
    return moved && !isFresh
      ? [{ ...moved, related: finding.related.flatMap((each) => move(each) ?? []), fixes: [] }]
      : [];
  });
  return [...kept, ...fresh].sort((a, b) => a.span.start - b.span.start);
}

/** Finds a place of the old text in the new one. A place that the edit touched is gone. */
function mover(
  { source: before }: WorkspaceFile,
  { source: after }: WorkspaceFile,
): <T extends Location>(place: T) => T | undefined {
  const shortest = Math.min(before.text.length, after.text.length);
  const shift = after.text.length - before.text.length;
  const head = longest(shortest, (from, to) => before.text.slice(from, to) === after.text.slice(from, to));
  const fromEnd = ({ text }: SourceFile, from: number, to: number): string =>
    text.slice(text.length - to, text.length - from);
  const tail = longest(shortest - head, (from, to) => fromEnd(before, from, to) === fromEnd(after, from, to));
  return (place) => {
    const { start, end } = place.span;
    if (place.file.path !== after.path) return place;
    if (end <= head) return { ...place, file: after };
    return start >= before.text.length - tail
      ? { ...place, file: after, span: { start: start + shift, end: end + shift } }
      : undefined;
  };
}

/** The greatest length up to `most` that is shared. Each step compares only what is still in question. */
function longest(most: number, isShared: (from: number, to: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (isShared(low, middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
