import type { Doc, SourceFile } from '../model/document';
import { perObject } from '../model/memo';
import { ENGINES } from '../plugin/engines';
import { digestOf } from '../sources/digest';
import { readDocs, readText, type ChartContext, type TemplateReading } from '../text/read';
import { storedFormatOf } from './stored';

/** A chart that many releases install is read once for each; an edit to values leaves old readings behind. */
const MOST_READINGS = 32;

const plain = new WeakMap<SourceFile, readonly Doc[]>();
const templates = new WeakMap<SourceFile, Map<string, TemplateReading>>();

/** Reading every file is cheap and parsing is not, so a file must first look like an object or concern an engine. */
export const isWorthParsing = perObject(({ text, stored, isCutShort }: SourceFile): boolean => {
  if (stored || isCutShort) return true;
  if (storedFormatOf(text)) return false;
  return (
    /\b(kind|helmCharts)["']?\s*:/.test(text) || ENGINES.some(({ mentions }) => text.search(mentions) >= 0)
  );
});

export function docsOf(source: SourceFile): readonly Doc[] {
  let docs = plain.get(source);
  if (!docs) plain.set(source, (docs = readDocs(source)));
  return docs;
}

export function wasParsed(source: SourceFile): boolean {
  return plain.has(source);
}

/** Parses only those documents of a file's new text that differ from its last. */
export function parseEdit(before: SourceFile, after: SourceFile, handOver: boolean): void {
  const previous = plain.get(before);
  if (!previous || plain.has(after)) return;
  plain.set(after, readDocs(after, { previous, handOver }));
  if (handOver) plain.delete(before);
}

export function templateOf(source: SourceFile, chart: ChartContext): TemplateReading {
  const readings = templates.get(source) ?? new Map<string, TemplateReading>();
  const key = keyOf(chart);
  const reading = readings.get(key) ?? readText(source, { chart });
  if (readings.size >= MOST_READINGS) readings.clear();
  templates.set(source, readings.set(key, reading));
  return reading;
}

const keyOf = perObject(({ root, chart, values, release, isExact }: ChartContext): string =>
  digestOf(root, chart, values, release.name, release.namespace, release.title, isExact),
);
