import { commands, window, workspace, type ExtensionContext } from 'vscode';
import { OPEN_NEW_FILE, SHOW_COVERAGE, SHOW_PLACES, type Place } from '../../server/src/lsp/protocol';
import { CoveragePanel } from './coverage/panel';
import { CoverageTree } from './coverage/tree';
import { isConfigured, mayConcernUs } from './documents';
import { suggestFromClipboard } from './denial';
import { openExamples } from './examples';
import { openNewFile, peek } from './places';
import { Server } from './server';
import { StatusItem } from './status';

export function activate(context: ExtensionContext): void {
  const server = new Server(context.asAbsolutePath('dist/carveout.js'));
  const panel = new CoveragePanel(server, context.extensionUri);
  const status = new StatusItem(server);
  const startIfNeeded = (): void => {
    if (
      !server.started &&
      (workspace.workspaceFolders?.some(isConfigured) || workspace.textDocuments.some(mayConcernUs))
    )
      void server.start();
  };
  context.subscriptions.push(
    server,
    panel,
    status,
    new CoverageTree(server),
    workspace.onDidOpenTextDocument(startIfNeeded),
    window.onDidChangeActiveTextEditor(startIfNeeded),
    workspace.onDidGrantWorkspaceTrust(() => server.started && server.restart()),
    workspace.onDidSaveTextDocument(startIfNeeded),
    commands.registerCommand(SHOW_COVERAGE, (place?: Partial<Place>) => panel.show(place)),
    commands.registerCommand(SHOW_PLACES, peek),
    commands.registerCommand(OPEN_NEW_FILE, openNewFile),
    commands.registerCommand('carveout.showAssumptions', () => status.showAssumptions()),
    commands.registerCommand('carveout.openExamples', () => openExamples(context)),
    commands.registerCommand('carveout.suggestFromDenial', () => suggestFromClipboard(server)),
    commands.registerCommand('carveout.restart', () => server.restart()),
  );
  startIfNeeded();
}
