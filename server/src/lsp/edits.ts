import { existsSync } from 'node:fs';
import type { TextEdit, WorkspaceEdit } from 'vscode-languageserver';
import { groupBy } from '../model/collections';
import { resolvePath } from '../model/paths';
import type { ResolvedEdits } from '../text/edits';
import type { Session } from './session';
import { isLabel, uriOf } from './uris';

const START = { line: 0, character: 0 };
const PREVIEW = 'preview';

/** Each edit names the version of the text that it was made for. Undefined if the client cannot apply them. */
export function workspaceEditOf(
  session: Session,
  { changes, newFiles }: ResolvedEdits,
  preview?: string,
): WorkspaceEdit | undefined {
  const { workspace, places, capabilities } = session;
  const support = capabilities.workspace?.workspaceEdit;
  const annotation =
    preview !== undefined && support?.changeAnnotationSupport ? { annotationId: PREVIEW } : undefined;
  const files: { uri: string; version: number | null; edits: TextEdit[]; isNew?: boolean }[] = [];
  for (const [path, group] of groupBy(changes, ({ file }) => file.path)) {
    const uri = workspace.uriOf(path);
    if (uri === undefined) return undefined;
    const edits = group.map((change) => ({
      range: places.rangeOf(change),
      newText: change.text,
      ...annotation,
    }));
    files.push({ uri, version: workspace.documents.get(path)?.version ?? null, edits });
  }
  for (const { path, text } of newFiles) {
    const uri = isLabel(path) ? undefined : uriOf(freePath(session, path));
    if (uri === undefined || (support && !support.resourceOperations?.includes('create'))) return undefined;
    files.push({
      uri,
      version: null,
      edits: [{ range: { start: START, end: START }, newText: text, ...annotation }],
      isNew: true,
    });
  }
  if (!support?.documentChanges && newFiles.length === 0) {
    return { changes: Object.fromEntries(files.map(({ uri, edits }) => [uri, edits])) };
  }
  return {
    documentChanges: files.flatMap(({ uri, version, edits, isNew }) => [
      ...(isNew ? [{ kind: 'create' as const, uri, ...annotation }] : []),
      { textDocument: { uri, version }, edits },
    ]),
    changeAnnotations: annotation && { [PREVIEW]: { label: preview ?? '', needsConfirmation: true } },
  };
}

/** `agent.yaml`, `agent-2.yaml` and so on: a new file never replaces another. */
function freePath({ workspace }: Session, wanted: string): string {
  const first = resolvePath(workspace.folders[0]?.root ?? '', wanted);
  for (let attempt = 1; ; attempt++) {
    const path = attempt === 1 ? first : first.replace(/(\.[^./]+)?$/, `-${attempt}$1`);
    if (!existsSync(path) && !workspace.documents.has(path)) return path;
  }
}
