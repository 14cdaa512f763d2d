/** Carveout's additions to the protocol. The client imports this file, so it holds only types and constants. */
import type { CoverageQuestion, CoverageView, Place, TreeEntry } from '../features/coverage/views';
import type { DenialReply, DenialRequest } from '../features/suggest/denial';

export type { Question } from '../analysis/suggest/denial/questions';
export type * from '../features/coverage/views';

export const SETTINGS_SECTION = 'carveout';

/** Lenses run these with a `Place`; `SHOW_PLACES` also gets the places to list. */
export const SHOW_COVERAGE = 'carveout.showCoverage';
export const SHOW_PLACES = 'carveout.showPlaces';
/** Follows an edit that makes a file, with its URI. */
export const OPEN_NEW_FILE = 'carveout.openNewFile';

export interface InitializationOptions {
  /** The client runs the lens commands itself. Otherwise the server answers them with a message. */
  readonly runsCommands?: boolean;
  /** The client wants `CHANGED` and `SETTLED`. */
  readonly showsViews?: boolean;
  /** Programs such as helm run only when this is true. */
  readonly trusted?: boolean;
}

export interface Status {
  readonly engines: readonly string[];
  /** Set where the configuration names several. */
  readonly cluster?: string;
  readonly assumptions: readonly string[];
}

export interface Requests {
  /** Of the exception or workload at a place. */
  'carveout/coverage': { params: Place & CoverageQuestion; result: CoverageView | null };
  /** The inventory; or the workloads of the exception at a place, with their containers. */
  'carveout/tree': { params: { readonly exception?: Place }; result: readonly TreeEntry[] };
  /** For the cluster of the file at `uri`, or else the first. */
  'carveout/fromDenial': { params: DenialRequest & { readonly uri?: string }; result: DenialReply | null };
  /** Null for a file that holds nothing for any engine. */
  'carveout/status': { params: { readonly uri: string }; result: Status | null };
}

/** Sent once the open files have been checked again. */
export const CHANGED = 'carveout/changed';
/** Sent once every file has been checked, with `Settled`. */
export const SETTLED = 'carveout/settled';

export interface Settled {
  /** The entries of the inventory, defaults aside. */
  readonly exceptions: number;
}
