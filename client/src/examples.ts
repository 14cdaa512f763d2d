import { existsSync } from 'node:fs';
import { commands, Uri, workspace, type ExtensionContext } from 'vscode';

/** Opens a copy, so that the lessons can be edited freely. A copy from an earlier visit is kept. */
export async function openExamples({ extensionUri, globalStorageUri }: ExtensionContext): Promise<void> {
  const copy = Uri.joinPath(Uri.file(globalStorageUri.fsPath), 'carveout-examples');
  if (!existsSync(copy.fsPath)) await workspace.fs.copy(Uri.joinPath(extensionUri, 'examples'), copy);
  await commands.executeCommand('vscode.openFolder', copy, {
    forceNewWindow: workspace.workspaceFolders !== undefined,
  });
}
