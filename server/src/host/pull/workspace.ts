import { uniqueBy } from '../../model/collections';
import { remoteKey, type Remote } from '../../model/remote';
import type { Snapshot } from '../../workspace/snapshot';
import { pullRemotes, type PullProgress, type PullResult } from '.';

interface Options {
  /** The workspace as it is with what has been pulled so far. */
  readonly read: () => Promise<Snapshot>;
  readonly isWanted?: (remote: Remote) => boolean;
  readonly onProgress?: (progress: PullProgress) => void;
  readonly signal?: AbortSignal;
}

/** Pulls what the units need, and then what the pulled sources need in turn. Each remote is tried once. */
export async function pullWorkspace({
  read,
  isWanted = () => true,
  onProgress,
  signal,
}: Options): Promise<PullResult[]> {
  const results = new Map<string, PullResult>();
  while (!signal?.aborted) {
    const needed = (await read()).askedUnits.flatMap(({ expansion }) => expansion.remotes);
    const open = uniqueBy(needed, remoteKey).filter(
      (remote) => isWanted(remote) && !results.has(remoteKey(remote)),
    );
    if (open.length === 0) break;
    const earlier = results.size;
    const counted = ({ done, total, ...rest }: PullProgress): void =>
      onProgress?.({ ...rest, done: earlier + done, total: earlier + total });
    for (const result of await pullRemotes(open, { signal, onProgress: counted }))
      results.set(remoteKey(result.remote), result);
  }
  return [...results.values()];
}
