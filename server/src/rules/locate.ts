import type { SourceFile } from '../model/document';
import type { Location, Target } from '../model/finding';
import { Node } from '../model/node';
import { isList, isMap } from '../model/value';

export function locate(target: Target): Location {
  if (!(target instanceof Node)) {
    return 'node' in target ? { file: target.node.file, span: target.node.span(target.part) } : target;
  }
  const span = target.span('value');
  // Underlining a whole block would hide what matters in it.
  const isBlock =
    (isMap(target.value) || isList(target.value)) &&
    target.file.text.slice(span.start, span.end).includes('\n');
  return { file: target.file, span: isBlock ? target.span('key') : span };
}

/** Where a finding about a whole file goes. */
export function firstLineOf(file: SourceFile): Location {
  return { file, span: { start: 0, end: Math.max(file.text.search(/[\r\n]/), 0) } };
}
