import { assumedDoc, type Doc, type SourceFile, type Span, type StoredDoc } from '../model/document';
import { display } from '../model/unknown';
import { asText, firstUnknown, get } from '../model/value';
import { splitDocuments, type Chunk } from './chunks';
import { lineEnd, withoutBareReturns } from './layout';
import { limitOfFile, limitProblem } from './limits';
import { Reading } from './reading';
import { findActions } from './template/actions';
import type { ChartContext } from './template/chart';
import { readTemplate, unconditional, type TemplateReading } from './template/documents';
import { shifted, TextDoc, type Placement } from './text-doc';

export type { ChartContext, TemplateReading };

export interface ReadOptions {
  /** Set for a file in a chart's `templates` folder. */
  readonly chart?: ChartContext;
  /** The documents of this file's last text, so that unchanged ones need no parsing. */
  readonly previous?: readonly Doc[];
  /**
   * Unchanged documents stay the same objects, with all that was read from them, and point into the new text.
   * Only for a caller that has no more use for the last text.
   */
  readonly handOver?: boolean;
}

/** The documents of a YAML or JSON file, as Kubernetes reads them. Never throws. */
export function readDocs(file: SourceFile, options: ReadOptions = {}): Doc[] {
  return [...readText(file, options).docs];
}

/** The same, with what a release's values make of each document. */
export function readText(file: SourceFile, options: ReadOptions): TemplateReading {
  if (file.stored) return unconditional(file.stored.map((doc) => storedDoc(file, doc)));
  const placement: Placement = { file, origin: 'written', toFile: unmoved, hosts: [] };
  const passed = limitOfFile(file);
  if (passed) {
    const limit = limitProblem(passed, { start: 0, end: Math.min(lineEnd(file.text, 0), 80) });
    return unconditional([new TextDoc(Reading.refused('', limit), placement)]);
  }
  const earlier = new Map<string, TextDoc>();
  for (const doc of options.previous ?? [])
    if (doc instanceof TextDoc && doc.origin === 'written') earlier.set(doc.reading.text, doc);
  const readWritten = ({ start, text }: Chunk, index?: number): Doc[] => {
    const known = earlier.get(text);
    // What stands before a file's first document can matter to it, so that one is always made anew.
    if (options.handOver && known?.canMove && index && known !== options.previous?.[0]) {
      earlier.delete(text);
      known.placement = shifted(placement, start);
      return [known];
    }
    const reading = known?.reading ?? Reading.of(text);
    return reading ? [new TextDoc(reading, shifted(placement, start))] : [];
  };
  const source = { path: file.path, text: withoutBareReturns(file.text) };
  const actions = findActions(source, options.chart !== undefined);
  if (actions.length > 0)
    return readTemplate(source, actions, options.chart, { ...placement, origin: 'template' }, readWritten);
  return unconditional(splitDocuments(source.text).flatMap(readWritten));
}

/** Not a closure in `readText`, which would keep `previous` alive, and so every earlier text of the file. */
function unmoved(span: Span): Span {
  return span;
}

/** It has no text of its own, so its spans are empty. */
function storedDoc(file: SourceFile, { value, branches = [] }: StoredDoc): Doc {
  return {
    ...assumedDoc(value, ''),
    file,
    origin: firstUnknown(value) ? 'template' : 'written',
    variants: branches.map((branch) => storedDoc(file, { value: branch })),
    embedded: (path) => readDocs({ path: file.path, text: display(asText(get(value, ...path)) ?? '') }),
  };
}
