import {
  CodeActionKind,
  CreateFile,
  LSPErrorCodes,
  ResponseError,
  type CodeAction,
  type Range,
  type ServerCapabilities,
} from 'vscode-languageserver';
import { actionsAt, editsOf, type OfferedAction } from '../features/actions';
import type { FileContext } from '../features/provider';
import type { Finding } from '../model/finding';
import { safeFixesOf } from '../rules/safe-fixes';
import { resolveEdits } from '../text/edits';
import { linesOf } from '../text/lines';
import { diagnosticOf } from './diagnostics';
import { workspaceEditOf } from './edits';
import { OPEN_NEW_FILE } from './protocol';
import type { Session } from './session';

const FIX_ALL = `${CodeActionKind.SourceFixAll}.carveout`;

/** Finds a costly action again once it has been chosen. */
interface Deferred {
  readonly uri: string;
  readonly range: Range;
}

export function serveActions(session: Session): ServerCapabilities {
  const { connection, capabilities } = session;
  const canDefer = capabilities.textDocument?.codeAction?.resolveSupport?.properties.includes('edit');

  function offeredAt(context: FileContext, range: Range): OfferedAction[] {
    const lines = linesOf(context.file.source);
    const span = { start: lines.offsetAt(range.start), end: lines.offsetAt(range.end) };
    return actionsAt(context, span, findingsOf(session, context));
  }

  connection.onCodeAction(({ textDocument: { uri }, range, context: { only } }) =>
    session.answer(uri, (context) => {
      const wanted = (kind: string): boolean =>
        !only || only.some((asked) => `${kind}.`.startsWith(`${asked}.`));
      const offered =
        wanted(CodeActionKind.QuickFix) || wanted(CodeActionKind.Refactor) ? offeredAt(context, range) : [];
      const actions = offered
        .filter((action) => wanted(kindOf(action)))
        .flatMap((action) =>
          canDefer && typeof action.edits === 'function'
            ? { ...headOf(session, action), data: { uri, range } satisfies Deferred }
            : (withEdits(session, action) ?? []),
        );
      return [...actions, ...(wanted(FIX_ALL) ? fixAll(session, context) : [])];
    }),
  );

  connection.onCodeActionResolve(async (chosen) => {
    if (chosen.data === undefined) return chosen;
    const { uri, range } = chosen.data as Deferred;
    const resolved = await session.answer(uri, (context) => {
      const action = offeredAt(context, range).find(({ title }) => title === chosen.title);
      return action && withEdits(session, action);
    });
    return (
      resolved ??
      new ResponseError(LSPErrorCodes.RequestFailed, `"${chosen.title}" cannot be applied to this text.`)
    );
  });

  const codeActionKinds = [CodeActionKind.QuickFix, CodeActionKind.Refactor, FIX_ALL];
  return { codeActionProvider: { codeActionKinds, resolveProvider: true } };
}

function findingsOf({ workspace }: Session, { file: { source } }: FileContext): readonly Finding[] {
  return workspace.ownerOf(source.path).findingsOf(source.path);
}

function kindOf({ kind }: OfferedAction): string {
  return kind ?? CodeActionKind.QuickFix;
}

function headOf({ places }: Session, action: OfferedAction): CodeAction {
  const { title, finding, preferred } = action;
  return {
    title,
    kind: kindOf(action),
    isPreferred: preferred,
    diagnostics: finding && [diagnosticOf(finding, places)],
  };
}

function withEdits(session: Session, action: OfferedAction): CodeAction | undefined {
  const edits = editsOf(action);
  const resolved = edits.length > 0 ? resolveEdits(edits) : undefined;
  const edit = resolved && workspaceEditOf(session, resolved, action.preview);
  if (!edit) return undefined;
  const created = session.options.runsCommands
    ? edit.documentChanges?.find((change) => CreateFile.is(change))
    : undefined;
  const command = created && { title: 'Open the new file', command: OPEN_NEW_FILE, arguments: [created.uri] };
  return { ...headOf(session, action), edit, command };
}

function fixAll(session: Session, context: FileContext): CodeAction[] {
  const { changes } = safeFixesOf(findingsOf(session, context));
  const edit = changes.length > 0 ? workspaceEditOf(session, { changes, newFiles: [] }) : undefined;
  return edit ? [{ title: 'Fix all that cannot change what is exempt', kind: FIX_ALL, edit }] : [];
}
