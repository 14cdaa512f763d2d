import type { Snapshot } from '../../workspace/snapshot';
import { Places } from './places';
import { note } from './terminal';

/** Verdicts say nothing of text that could not be read, so that is told. A file past a limit may hide any workload. */
export function noteUnread(snapshot: Snapshot): { pastLimit: boolean } {
  const places = new Places();
  let pastLimit = false;
  for (const { source, docs, renderFailure } of snapshot.files.values()) {
    if (renderFailure) note(`${places.fileOf(source)} was not rendered: ${renderFailure}`);
    const problem = docs.flatMap(({ problems }) => problems).find(({ type }) => type !== 'duplicate-key');
    if (!problem) continue;
    const { file, line } = places.rangeOf({ file: source, span: problem.span });
    note(`${file}:${line} could not be read in full: ${problem.message}`);
    pastLimit ||= problem.type === 'limit';
  }
  return { pastLimit };
}
