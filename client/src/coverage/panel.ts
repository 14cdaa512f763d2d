import { Disposable, languages, Uri, ViewColumn, window, type TextEditor, type WebviewPanel } from 'vscode';
import type { CoverageQuestion, CoverageView, Place } from '../../../server/src/lsp/protocol';
import { SELECTOR } from '../documents';
import { cursorOf, reveal } from '../places';
import type { Server } from '../server';
import { page } from './page';
import { regionsOf } from './regions';

/** What `media/panel.js` sends. */
type Message = { readonly reveal: Place } | { readonly question: CoverageQuestion };

/** Containers against controls, for the exception or workload under the cursor. */
export class CoveragePanel implements Disposable {
  private panel: WebviewPanel | undefined;
  /** Where the cursor has gone, and the subject to stay with if nothing is there. */
  private cursor: Place | undefined;
  private subject: Place | undefined;
  private question: CoverageQuestion = {};
  private updating = false;
  private outdated = false;
  private jumpsUnderWay = 0;
  private readonly subscriptions: Disposable;

  constructor(
    private readonly server: Server,
    private readonly extensionUri: Uri,
  ) {
    this.subscriptions = Disposable.from(
      server.onChanged(() => void this.update()),
      window.onDidChangeActiveTextEditor((editor) => this.follow(editor)),
      window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
    );
  }

  /** Menus pass a URI, where lenses and the tree pass a place. */
  async show({ uri, range }: Partial<Place> = {}): Promise<void> {
    const editor = window.activeTextEditor;
    this.cursor = uri && range ? { uri, range } : editor && cursorOf(editor);
    this.panel ??= this.create();
    this.panel.reveal(undefined, true);
    await this.server.start();
    await this.update();
  }

  private create(): WebviewPanel {
    const media = Uri.joinPath(this.extensionUri, 'media');
    const panel = window.createWebviewPanel(
      'carveout.coverage',
      'Coverage',
      { viewColumn: ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [media] },
    );
    const { webview } = panel;
    const address = (name: string): string => webview.asWebviewUri(Uri.joinPath(media, name)).toString();
    webview.html = page({
      origin: webview.cspSource,
      style: address('panel.css'),
      script: address('panel.js'),
    });
    webview.onDidReceiveMessage((message: Message) => {
      if ('reveal' in message) return this.jumpTo(message.reveal);
      this.question = message.question;
      return this.update();
    });
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }

  /** `panel.active` cannot tell a jump: VS Code notices a webview's focus up to 250 ms after the click. */
  private async jumpTo(place: Place): Promise<void> {
    this.jumpsUnderWay++;
    await reveal(place).finally(() => this.jumpsUnderWay--);
  }

  /** A jump from the panel moves the cursor too, but leaves the subject as it is. */
  private follow(editor: TextEditor | undefined): void {
    const isInUse = this.jumpsUnderWay > 0 || this.panel?.active;
    if (!editor || isInUse || languages.match(SELECTOR, editor.document) === 0) return;
    this.cursor = cursorOf(editor);
    void this.update();
  }

  /** One question at a time, so that fast typing never queues up answers. */
  private async update(): Promise<void> {
    this.outdated = true;
    if (this.updating) return;
    this.updating = true;
    while (this.outdated && this.panel?.visible) {
      this.outdated = false;
      const view = (await this.viewAt(this.cursor)) ?? (await this.viewAt(this.subject));
      this.subject = view?.place;
      void this.panel?.webview.postMessage({
        regions: regionsOf(view, this.question.other),
        sections: { 'why-not': (view?.others.length ?? 0) > 0, try: view?.subject === 'exception' },
      });
    }
    this.updating = false;
  }

  private async viewAt(place: Place | undefined): Promise<CoverageView | undefined> {
    return (
      (place && (await this.server.ask('carveout/coverage', { ...place, ...this.question }))) ?? undefined
    );
  }

  dispose(): void {
    this.panel?.dispose();
    this.subscriptions.dispose();
  }
}
