import { pullWorkspace } from '../host/pull/workspace';
import { remoteKey, describeRemote } from '../model/remote';
import { count, listOf } from '../model/wording';
import { withProgress } from './progress';
import type { PullOutcome, PullRequest } from './protocol';
import type { Session } from './session';
import { pathOf } from './uris';

/** Fetches remote charts and bases. Only the user's command or click gets here. */
export async function pull(session: Session, { uri, remotes }: PullRequest): Promise<PullOutcome> {
  const { workspace, options } = session;
  await session.ready;
  // Trust is given to folders, not to a file that was opened from elsewhere.
  const folders = (uri === undefined ? workspace.folders : [workspace.ownerOf(pathOf(uri))]).filter(
    (each) => each !== workspace.loose,
  );
  if (options.trusted !== true || folders.length === 0)
    return { text: 'Pulling runs helm and git, so it needs a trusted folder.', hasFailed: true };
  const controller = new AbortController();
  const failures: string[] = [];
  let pulled = 0;
  await withProgress(session, 'Carveout: pulling', controller, async (report) => {
    for (const folder of folders) {
      const known = new Set(
        folder.snapshot().units.flatMap(({ expansion }) => expansion.remotes.map(remoteKey)),
      );
      const results = await pullWorkspace({
        read() {
          folder.disk = folder.disk.refreshed([]);
          return Promise.resolve(folder.snapshot());
        },
        // What a pulled chart needs in turn was not known before.
        isWanted: (remote) =>
          !remotes || remotes.includes(remoteKey(remote)) || !known.has(remoteKey(remote)),
        onProgress: ({ remote, done, total }) =>
          report(`${describeRemote(remote)} (${done} of ${total} done)`),
        signal: controller.signal,
      });
      folder.disk = folder.disk.refreshed([]);
      for (const { remote, failure } of results) {
        if (failure === undefined) pulled++;
        else failures.push(`${describeRemote(remote)} (${failure})`);
      }
    }
  });
  session.onSourcesChanged();
  const done = pulled > 0 ? `Pulled ${count(pulled, 'source')}.` : '';
  if (controller.signal.aborted) return { text: `Pulling was stopped. ${done}`.trim(), hasFailed: false };
  if (failures.length > 0)
    return { text: `${done} Could not fetch ${listOf(failures, 'and', 3)}.`.trim(), hasFailed: true };
  return { text: done || 'Nothing to pull: found no remote chart or base.', hasFailed: false };
}
