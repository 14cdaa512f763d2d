import type { ClientCapabilities, Connection, Position } from 'vscode-languageserver';
import type { FileContext } from '../features/provider';
import { linesOf } from '../text/lines';
import { guarded, logFault } from './faults';
import { Places } from './places';
import type { InitializationOptions, Requests } from './protocol';
import { Review } from './review';
import { pathOf } from './uris';
import type { Workspace } from './workspace';

/** What the handlers of one connection share. */
export class Session {
  readonly places: Places;
  readonly review: Review;
  /** Settles once the workspace is read, or has taken too long to wait for. */
  ready: Promise<unknown> = Promise.resolve();

  /** When a request about a file last came in, by `performance.now()`. */
  askedAt = -Infinity;

  /** Has everything checked and rendered again, as after a save. */
  onSourcesChanged = (): void => undefined;

  constructor(
    readonly connection: Connection,
    readonly workspace: Workspace,
    readonly capabilities: ClientCapabilities,
    readonly options: InitializationOptions,
  ) {
    this.places = new Places(workspace);
    this.review = new Review(this);
  }

  /** Serves one of Carveout's own requests. */
  onRequest<Method extends keyof Requests>(
    method: Method,
    handler: (
      params: Requests[Method]['params'],
    ) => Promise<Requests[Method]['result']> | Requests[Method]['result'],
  ): void {
    this.connection.onRequest<unknown, unknown>(method, handler);
  }

  /** Answers a request about a file. A file that is not analysed, and a fault, give null. */
  async answer<T>(
    uri: string,
    work: (context: FileContext, offsetOf: (position: Position) => number) => T | undefined,
  ): Promise<T | null> {
    this.askedAt = performance.now();
    await this.ready;
    const result = guarded(this.connection, () => {
      const path = pathOf(uri);
      const snapshot = this.workspace.ownerOf(path).snapshot();
      const file = snapshot.files.get(path);
      const [cluster] = snapshot.clustersOf(path);
      if (!file || !cluster) return undefined;
      const onFault = (error: unknown): void => logFault(this.connection, error);
      return work({ snapshot, cluster, file, onFault }, (position) =>
        linesOf(file.source).offsetAt(position),
      );
    });
    return result ?? null;
  }
}
