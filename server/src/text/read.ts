import type { Doc, SourceFile } from '../model/document';
import { splitDocuments, type Chunk } from './chunks';
import { lineEnd, withoutBareReturns } from './layout';
import { limitProblem, MOST_CHARACTERS } from './limits';
import { Reading } from './reading';
import { findActions } from './template/actions';
import type { ChartContext } from './template/chart';
import { readTemplate } from './template/documents';
import { shifted, TextDoc, type Placement } from './text-doc';

export type { ChartContext };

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
  const readWritten = ({ start, text }: Chunk): Doc[] => {
    const reading = earlier.get(text) ?? Reading.of(text);
    return reading ? [new TextDoc(reading, shifted(placement, start))] : [];
  };
  const source = { path: file.path, text: withoutBareReturns(file.text) };
  const actions = findActions(source, options.chart !== undefined);
  if (actions.length > 0)
    return readTemplate(source, actions, options.chart, { ...placement, origin: 'template' }, readWritten);
  return splitDocuments(source.text).flatMap(readWritten);
}
