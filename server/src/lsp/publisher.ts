import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { CodeLensRefreshRequest, type Diagnostic } from 'vscode-languageserver';
import { inventoryOf } from '../analysis/inventory';
import { diagnosticOf } from './diagnostics';
import { guarded } from './faults';
import { groundworkFor } from './groundwork';
import { CHANGED, SETTLED, type Settled } from './protocol';
import type { Session } from './session';

/** Closed files wait for a pause in typing, and then give way to requests after each slice. */
const PAUSE_MS = 200;
const SLICE_MS = 3;
const REST_MS = 8;
/** A message that has already arrived reaches its handler within this many turns of the event loop. */
const TURNS_TO_DRAIN = 3;

type Moment = 'typing' | 'pause';

/** Keeps the client's diagnostics equal to the workspace's findings. */
export class Publisher {
  /** What the client shows, for each file that shows anything. */
  private readonly shown = new Map<string, { readonly uri: string; readonly json: string }>();
  /** The documents whose present version the client has had no answer for. */
  private readonly unanswered = new Set<string>();
  private round = 0;
  private pause: NodeJS.Timeout | undefined;

  constructor(
    private readonly session: Session,
    private readonly isIndexing: () => boolean,
  ) {}

  /** Something has changed. This abandons the round in progress, so a burst is checked once. */
  refresh(answerFor?: string): void {
    if (answerFor !== undefined) this.unanswered.add(answerFor);
    clearTimeout(this.pause);
    void this.checkOpenFiles(++this.round);
  }

  private async checkOpenFiles(round: number): Promise<void> {
    const { workspace } = this.session;
    await this.session.ready;
    for (const path of new Set([...[...workspace.documents.keys()].reverse(), ...this.unanswered])) {
      for (let turn = 0; turn < TURNS_TO_DRAIN; turn++) await nextTurn();
      if (round !== this.round) return;
      this.publish(path, 'typing');
    }
    if (round !== this.round) return;
    this.announce(CHANGED);
    if (!this.isIndexing()) this.pause = setTimeout(() => void this.checkClosedFiles(round), PAUSE_MS);
  }

  private async checkClosedFiles(round: number): Promise<void> {
    const { connection, workspace } = this.session;
    const snapshots = guarded(connection, () => workspace.folders.map((folder) => folder.snapshot())) ?? [];
    // What is on screen may be stale, so it goes first; it includes the files that are gone.
    const paths = new Set([
      ...workspace.documents.keys(),
      ...this.shown.keys(),
      ...snapshots.flatMap(({ files }) => [...files.keys()]),
    ]);
    let sliceEnd = 0;
    const steps = this.stepsOfChecking(paths);
    while (round === this.round && guarded(connection, () => steps.next().done) === false) {
      if (performance.now() < sliceEnd) continue;
      await this.giveWay();
      sliceEnd = performance.now() + SLICE_MS;
    }
    if (round !== this.round) return;
    const exceptions = guarded(connection, () =>
      (this.session.options.showsViews ? snapshots : [])
        .flatMap(inventoryOf)
        .filter(({ isDefault }) => !isDefault),
    );
    this.announce(SETTLED, {
      exceptions: exceptions?.length ?? 0,
      units: guarded(connection, () => snapshots.flatMap(({ units }) => units).length) ?? 0,
    } satisfies Settled);
    // Lenses and hints in one file depend on the others, which a client cannot know.
    const { codeLens, inlayHint } = this.session.capabilities.workspace ?? {};
    if (codeLens?.refreshSupport) connection.sendRequest(CodeLensRefreshRequest.type).catch(() => undefined);
    if (inlayHint?.refreshSupport) connection.languages.inlayHint.refresh().catch(() => undefined);
  }

  /** An editor asks several things in a row, so work rests for a moment after each. */
  private async giveWay(): Promise<void> {
    for (let turn = 0; turn < TURNS_TO_DRAIN; turn++) await nextTurn();
    while (performance.now() - this.session.askedAt < REST_MS) await sleep(REST_MS);
  }

  private *stepsOfChecking(paths: Iterable<string>): Generator<unknown> {
    const { connection, workspace } = this.session;
    for (const path of paths) {
      const groundwork = guarded(connection, () => groundworkFor(workspace.ownerOf(path).snapshot(), path));
      // A failure here is met again, and reported, by the check itself.
      while (groundwork && guarded(connection, () => groundwork.next().done) === false) yield;
      yield this.publish(path);
    }
  }

  private announce(method: string, params: object = {}): void {
    if (this.session.options.showsViews) void this.session.connection.sendNotification(method, params);
  }

  private publish(path: string, moment: Moment = 'pause'): void {
    const { connection, workspace } = this.session;
    const shown = this.shown.get(path);
    const document = workspace.documents.get(path);
    const uri = document?.uri ?? shown?.uri ?? workspace.uriOf(path);
    if (uri === undefined) return;
    const diagnostics = guarded(connection, () => this.diagnosticsOf(path, moment)) ?? [];
    const json = JSON.stringify(diagnostics);
    const awaited = this.unanswered.delete(path);
    if (!awaited && json === (shown?.json ?? '[]')) return;
    if (shown && shown.uri !== uri) void connection.sendDiagnostics({ uri: shown.uri, diagnostics: [] });
    if (diagnostics.length > 0) this.shown.set(path, { uri, json });
    else this.shown.delete(path);
    void connection.sendDiagnostics({ uri, version: document?.version, diagnostics });
  }

  private diagnosticsOf(path: string, moment: Moment): Diagnostic[] {
    const { workspace, places } = this.session;
    const folder = workspace.ownerOf(path);
    const findings = moment === 'typing' ? folder.findingsWhileTyping(path) : folder.findingsOf(path);
    return findings.map((finding) => diagnosticOf(finding, places));
  }
}
