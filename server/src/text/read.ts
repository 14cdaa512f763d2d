import { parseAllDocuments } from 'yaml';
import { assumedDoc, type Doc, type SourceFile } from '../model/document';
import type { Value } from '../model/value';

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
  return parseAllDocuments(options.chart ? '' : file.text).map((parsed) => ({
    ...assumedDoc(parsed.toJS() as Value, ''),
    file,
    origin: 'written',
  }));
}
