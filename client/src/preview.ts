import {
  commands,
  Disposable,
  TextDocumentChangeReason,
  Uri,
  window,
  workspace,
  WorkspaceEdit,
  type Tab,
  type TextDocument,
  type TextDocumentChangeEvent,
} from 'vscode';
import { PREVIEW_ACTION, type ActionId, type Preview } from '../../server/src/lsp/protocol';
import type { Texts } from './comparisons';
import { NO_ANSWER, tell, withoutLinks } from './messages';
import { rangeOf } from './places';
import type { Server } from './server';

const TITLE = 'Carveout preview';
const APPLY = 'Apply';

/** A change to a kustomization or other list, which was saved because it names a new file. */
interface SavedChange {
  readonly uri: Uri;
  readonly before: string;
  readonly after: string;
}

/** Shows an action as a diff, and applies it on one confirmation, as one step of undo. */
export class Previews implements Disposable {
  private readonly subscriptions: Disposable;
  /** Answers the preview that is open. */
  private decide: ((agrees: boolean) => void) | undefined;
  private readonly saved: SavedChange[] = [];

  constructor(
    private readonly server: Server,
    private readonly texts: Texts,
  ) {
    const onTabs = (): void => {
      const active = window.tabGroups.activeTabGroup.activeTab;
      void commands.executeCommand('setContext', 'carveout.inPreview', active && isPreview(active));
    };
    this.subscriptions = Disposable.from(
      commands.registerCommand(PREVIEW_ACTION, (id: ActionId) => this.show(id)),
      commands.registerCommand('carveout.applyPreview', () => this.decide?.(true)),
      commands.registerCommand('carveout.discardPreview', () =>
        this.decide ? this.decide(false) : closePreviews(),
      ),
      workspace.onDidChangeTextDocument((change) => this.saveWithUndo(change)),
      window.tabGroups.onDidChangeTabGroups(onTabs),
      window.tabGroups.onDidChangeTabs(({ closed }) => {
        onTabs();
        if (closed.some(isPreview) && previewTabs().length === 0) this.decide?.(false);
      }),
    );
  }

  private async show(id: ActionId): Promise<void> {
    const preview = (await this.server.ask('carveout/preview', id)) ?? { problem: NO_ANSWER };
    if ('problem' in preview) return tell(preview.problem);
    await closePreviews();
    const sides = preview.files.map(({ uri, before, after }) => {
      const file = Uri.parse(uri);
      const original = before === undefined ? undefined : this.texts.uriOf(file, before);
      return [file, original, this.texts.uriOf(file, after)];
    });
    // The diff is on screen before VS Code says that it has opened, and a quick key must count.
    const opened = commands.executeCommand('vscode.changes', TITLE, sides);
    void commands.executeCommand('setContext', 'carveout.inPreview', true);
    // VS Code would show the action as running until the user has decided.
    void this.confirm(preview, opened);
  }

  private async confirm(preview: Preview, opened: Thenable<unknown>): Promise<void> {
    const agrees = await new Promise<boolean>((decide) => {
      this.decide = decide;
      void window
        .showInformationMessage(withoutLinks(preview.description), APPLY, 'Discard')
        .then((answer) => {
          // Without an answer only the message is gone, and the preview's own buttons still work.
          if (answer && this.decide === decide) decide(answer === APPLY);
          else if (answer === APPLY) tell('That preview is closed. Choose the action again.');
        });
    });
    this.decide = undefined;
    await opened;
    await commands.executeCommand('notifications.hideToasts');
    await closePreviews();
    if (agrees) this.saved.push(...(await apply(preview)));
  }

  /** An undo deletes the new file from the disk at once, and a redo brings it back, so its list follows. */
  private saveWithUndo({ document, reason }: TextDocumentChangeEvent): void {
    if (reason === undefined) return;
    const side = reason === TextDocumentChangeReason.Undo ? 'before' : 'after';
    const isReached = (change: SavedChange): boolean =>
      change.uri.toString() === document.uri.toString() && change[side] === document.getText();
    if (this.saved.some(isReached)) void document.save();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

function isPreview({ label }: Tab): boolean {
  return label.startsWith(TITLE);
}

function previewTabs(): Tab[] {
  return window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isPreview);
}

async function closePreviews(): Promise<void> {
  await window.tabGroups.close(previewTabs());
}

async function apply({ files }: Preview): Promise<SavedChange[]> {
  const edit = new WorkspaceEdit();
  const clean = new Map<TextDocument, string>();
  for (const file of files) {
    const uri = Uri.parse(file.uri);
    if (file.before === undefined) {
      edit.createFile(uri, { contents: new TextEncoder().encode(file.after) });
      continue;
    }
    const document = await workspace.openTextDocument(uri);
    if (withLineFeeds(document.getText()) !== withLineFeeds(file.before)) {
      tell(`${workspace.asRelativePath(uri)} has changed since the preview. Choose the action again.`);
      return [];
    }
    for (const { range, newText } of file.edits) edit.replace(uri, rangeOf(range), newText);
    if (!document.isDirty) clean.set(document, document.getText());
  }
  if (!(await workspace.applyEdit(edit))) {
    tell('VS Code could not apply the change.');
    return [];
  }
  const created = files.find(({ before }) => before === undefined);
  // A new file is on disk at once, so what lists it must be too.
  const saved: SavedChange[] = [];
  for (const [{ uri }, before] of created ? clean : []) {
    const document = await workspace.openTextDocument(uri);
    saved.push({ uri, before, after: document.getText() });
    await document.save();
  }
  const shown = created ?? files[0];
  if (shown) await window.showTextDocument(Uri.parse(shown.uri), { preview: false });
  return saved;
}

/** VS Code gives a file with mixed line endings one kind. */
function withLineFeeds(text: string): string {
  return text.replaceAll('\r\n', '\n');
}
