import { groupBy } from '../model/collections';
import type { SourceFile } from '../model/document';
import type { Finding } from '../model/finding';
import { folderOf, isInside, relativePath } from '../model/paths';
import { describeResource, readResources } from '../model/resource';
import type { Json } from '../model/value';
import { isJsonList } from '../text/write';
import type { Snapshot } from '../workspace/snapshot';
import { compareText, damaged, isJsonMap, parseStored, storedText } from '../workspace/stored';

/** What tells a finding from others, and stays the same when lines move or a message is reworded. */
interface Fingerprint {
  readonly file: string;
  /** `PolicyException shop/cart`, or empty outside an object. */
  readonly object: string;
  readonly rule: string;
  readonly severity: string;
  /** What is underlined. */
  readonly text: string;
}

export interface Comparison {
  readonly fresh: readonly Finding[];
  /** How many of the baseline's findings, in the files that were checked, are gone. */
  readonly gone: number;
}

const FIELDS = ['file', 'object', 'rule', 'severity', 'text'] as const;

/** Names files from `folder` where they lie below it, so that the working folder does not matter. */
export class Fingerprints {
  private readonly objects = new Map<string, { start: number; name: string }[]>();

  constructor(
    private readonly snapshot: Snapshot,
    private readonly folder = snapshot.options.root,
  ) {}

  of({ file, span, rule, severity }: Finding): Fingerprint {
    const object = this.objectsIn(file.path).findLast(({ start }) => start <= span.start)?.name ?? '';
    return {
      file: this.nameOf(file.path),
      object,
      rule,
      severity,
      text: file.text.slice(span.start, span.end).replace(/\s+/g, ' ').trim(),
    };
  }

  nameOf(path: string): string {
    return relativePath(isInside(this.folder, path) ? this.folder : this.snapshot.options.root, path);
  }

  private objectsIn(path: string): { start: number; name: string }[] {
    const objects =
      this.objects.get(path) ??
      (this.snapshot.files.get(path)?.roots ?? []).map((root) => ({
        start: root.span().start,
        name: root.read(readResources).map(describeResource).join('').trim(),
      }));
    this.objects.set(path, objects);
    return objects;
  }
}

export function keyOf(fingerprint: Readonly<Record<keyof Fingerprint, unknown>>): string {
  return JSON.stringify(FIELDS.map((field) => fingerprint[field]));
}

/** `path` is where it will be written. */
export function baselineText(findings: readonly Finding[], snapshot: Snapshot, path: string): string {
  const fingerprints = new Fingerprints(snapshot, folderOf(path));
  const groups = [
    ...groupBy(
      findings.map((finding) => fingerprints.of(finding)),
      keyOf,
    ),
  ].sort(([a], [b]) => compareText(a, b));
  return storedText('baseline', {
    findings: groups.map(([, alike]) => ({ ...alike[0], count: alike.length })),
  });
}

/** Each entry excuses as many findings as it counts. Throws `StoredFileError`. */
export function compareWithBaseline(
  baseline: SourceFile,
  findings: readonly Finding[],
  snapshot: Snapshot,
  checked: readonly string[],
): Comparison {
  const fingerprints = new Fingerprints(snapshot, folderOf(baseline.path));
  const names = new Set(checked.map((path) => fingerprints.nameOf(path)));
  const left = new Map<string, number>();
  for (const entry of readEntries(baseline).filter(({ file }) => names.has(file)))
    left.set(keyOf(entry), (left.get(keyOf(entry)) ?? 0) + entry.count);
  const fresh = findings.filter((finding) => {
    const key = keyOf(fingerprints.of(finding));
    const excused = left.get(key) ?? 0;
    if (excused > 0) left.set(key, excused - 1);
    return excused === 0;
  });
  return { fresh, gone: [...left.values()].reduce((sum, amount) => sum + amount, 0) };
}

function readEntries(baseline: SourceFile): (Fingerprint & { count: number })[] {
  const { findings } = parseStored(baseline, 'baseline');
  const isEntry = (item: Json): item is Json & Fingerprint & { count: number } =>
    isJsonMap(item) &&
    FIELDS.every((field) => typeof item[field] === 'string') &&
    Number.isInteger(item.count) &&
    Number(item.count) >= 0;
  if (isJsonList(findings) && findings.every(isEntry)) return [...findings];
  throw damaged(baseline, 'baseline', `each of its findings needs ${FIELDS.join(', ')} and count`);
}
