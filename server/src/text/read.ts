import type { Doc, SourceFile } from '../model/document';
import type { Value } from '../model/value';
import { splitDocuments } from './chunks';
import { lineEnd } from './layout';
import { limitProblem, MOST_CHARACTERS } from './limits';
import { Reading } from './reading';
import { shifted, TextDoc, type Placement } from './text-doc';

/** What a Helm template can know of its chart without running a program. */
export interface ChartContext {
  /** The chart's folder. */
  readonly root: string;
  /** `Chart.yaml` */
  readonly chart: Value;
  /** `values.yaml` with the configured values files merged over it; undefined if the chart has none. */
  readonly values: Value | undefined;
  readonly release: { readonly name?: string; readonly namespace?: string };
}

export interface ReadOptions {
  /** Set for a file in a chart's `templates` folder. */
  readonly chart?: ChartContext;
  /** The documents of this file's last text, so that unchanged ones need no parsing. */
  readonly previous?: readonly Doc[];
}

/** The documents of a YAML or JSON file, as Kubernetes reads them. Never throws. */
export function readDocs(file: SourceFile, options: ReadOptions = {}): Doc[] {
  const placement: Placement = { file, origin: 'written', toFile: (span) => span, hosts: [] };
  if (file.text.length > MOST_CHARACTERS) {
    const limit = limitProblem('size', { start: 0, end: Math.min(lineEnd(file.text, 0), 80) });
    return [new TextDoc(Reading.refused('', limit), placement)];
  }
  const earlier = new Map<string, Reading>();
  for (const doc of options.previous ?? [])
    if (doc instanceof TextDoc && doc.origin === 'written') earlier.set(doc.reading.text, doc.reading);
  return splitDocuments(file.text).flatMap(({ start, text }) => {
    const reading = earlier.get(text) ?? Reading.of(text);
    return reading ? [new TextDoc(reading, shifted(placement, start))] : [];
  });
}
