import { commands, Location, Range, Uri, ViewColumn, window, type TextEditor } from 'vscode';
import type { Place } from '../../server/src/lsp/protocol';

function locationOf({ uri, range: { start, end } }: Place): Location {
  return new Location(Uri.parse(uri), new Range(start.line, start.character, end.line, end.character));
}

export function cursorOf({ document, selection: { active } }: TextEditor): Place {
  const position = { line: active.line, character: active.character };
  return { uri: document.uri.toString(), range: { start: position, end: position } };
}

/** Selects the place in a text editor's column, so that the coverage panel stays in view. */
export async function reveal(place: Place): Promise<void> {
  const { uri, range } = locationOf(place);
  const editors = window.visibleTextEditors;
  const editor = editors.find(({ document }) => document.uri.toString() === uri.toString()) ?? editors[0];
  const viewColumn = editor?.viewColumn ?? ViewColumn.One;
  await window.showTextDocument(uri, { selection: range, viewColumn, preserveFocus: true });
}

export async function peek(from: Place, places: readonly Place[]): Promise<void> {
  const { uri, range } = locationOf(from);
  await commands.executeCommand('editor.action.showReferences', uri, range.start, places.map(locationOf));
}

/** An edit leaves a new file empty on disk, with its text unsaved and out of sight. */
export async function openNewFile(uri: string): Promise<void> {
  const { document } = await window.showTextDocument(Uri.parse(uri), {
    preview: false,
    viewColumn: window.visibleTextEditors[0]?.viewColumn,
  });
  await document.save();
}
