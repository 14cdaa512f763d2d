import {
  CodeActionKind,
  LSPErrorCodes,
  ResponseError,
  type CodeAction,
  type Command,
  type ServerCapabilities,
} from 'vscode-languageserver';
import { actionsAt, prepare, type OfferedAction } from '../features/actions';
import type { Place } from '../features/coverage/views';
import type { FileContext } from '../features/provider';
import type { Finding } from '../model/finding';
import { safeFixesOf } from '../rules/safe-fixes';
import { applyChanges, type ResolvedEdits } from '../text/edits';
import { linesOf } from '../text/lines';
import { diagnosticOf } from './diagnostics';
import { changedFilesOf, workspaceEditOf } from './edits';
import { MOVE_CURSOR, PREVIEW_ACTION, type ActionId } from './protocol';
import type { Session } from './session';

const FIX_ALL = 'source.fixAll.carveout';
const GONE = 'The text has changed, so this action no longer applies.';
const OUT_OF_REACH = 'It would change a file that this editor cannot edit.';

export function serveActions(session: Session): ServerCapabilities {
  const { connection, capabilities } = session;

  connection.onCodeAction(({ textDocument: { uri }, range, context: { only } }) =>
    session.answer(uri, (context) => {
      const wanted = (kind: string): boolean =>
        !only || only.some((asked) => `${kind}.`.startsWith(`${asked}.`));
      const offered =
        wanted(CodeActionKind.QuickFix) || wanted(CodeActionKind.Refactor)
          ? offeredAt(session, context, range)
          : [];
      const actions = offered
        .filter((action) => wanted(kindOf(action)))
        .map((action) => codeActionOf(session, context, action, { uri, range, title: action.title }))
        .filter(({ disabled }) => !disabled || capabilities.textDocument?.codeAction?.disabledSupport);
      return [...actions, ...(wanted(FIX_ALL) ? fixAll(session, context) : [])];
    }),
  );

  function withChosen<T>(
    { uri, range, title }: ActionId,
    work: (context: FileContext, action: OfferedAction) => T,
  ): Promise<T | null> {
    return session.answer(uri, (context) => {
      const action = offeredAt(session, context, range).find((each) => each.title === title);
      return action && work(context, action);
    });
  }

  connection.onCodeActionResolve(async (chosen) => {
    if (chosen.data === undefined) return chosen;
    const resolved = await withChosen(chosen.data as ActionId, (context, action) =>
      withEdit(session, context, action),
    );
    return resolved?.edit
      ? resolved
      : new ResponseError(LSPErrorCodes.RequestFailed, resolved?.disabled?.reason ?? GONE);
  });

  session.onRequest('carveout/preview', async (id) => {
    const preview = await withChosen(id, (context, action) => {
      const prepared = prepare(context, action);
      if ('problem' in prepared) return prepared;
      const files = changedFilesOf(session, prepared);
      return files ? { description: action.preview ?? action.title, files } : { problem: OUT_OF_REACH };
    });
    return preview ?? { problem: GONE };
  });

  const codeActionKinds = [CodeActionKind.QuickFix, CodeActionKind.Refactor, FIX_ALL];
  return { codeActionProvider: { codeActionKinds, resolveProvider: true } };
}

function offeredAt(session: Session, context: FileContext, range: Place['range']): OfferedAction[] {
  const lines = linesOf(context.file.source);
  const span = { start: lines.offsetAt(range.start), end: lines.offsetAt(range.end) };
  return actionsAt(context, span, findingsOf(session, context));
}

function findingsOf({ workspace }: Session, { file: { source } }: FileContext): readonly Finding[] {
  return workspace.ownerOf(source.path).findingsOf(source.path);
}

function kindOf({ kind }: OfferedAction): string {
  return kind ?? CodeActionKind.QuickFix;
}

function codeActionOf(
  session: Session,
  context: FileContext,
  action: OfferedAction,
  id: ActionId,
): CodeAction {
  const head = headOf(session, action);
  if (action.disabled !== undefined) return { ...head, disabled: { reason: action.disabled } };
  // VS Code's own preview starts with every box unticked, and shows new text as one line.
  if (session.options.runsCommands && action.preview !== undefined)
    return { ...head, command: { title: action.title, command: PREVIEW_ACTION, arguments: [id] } };
  const canDefer = session.capabilities.textDocument?.codeAction?.resolveSupport?.properties.includes('edit');
  return canDefer && typeof action.edits === 'function'
    ? { ...head, data: id }
    : withEdit(session, context, action);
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

function withEdit(session: Session, context: FileContext, action: OfferedAction): CodeAction {
  const head = headOf(session, action);
  const prepared = prepare(context, action);
  if ('problem' in prepared) return { ...head, disabled: { reason: prepared.problem } };
  const edit = workspaceEditOf(session, prepared, action.preview);
  return edit
    ? { ...head, edit, command: cursorCommand(session, action, prepared) }
    : { ...head, disabled: { reason: OUT_OF_REACH } };
}

function cursorCommand(
  { options, places }: Session,
  { cursorAfter }: OfferedAction,
  { changes }: ResolvedEdits,
): Command | undefined {
  const [first] = changes;
  if (!options.runsCommands || cursorAfter === undefined || !first) return undefined;
  const file = { path: first.file.path, text: applyChanges(first.file.text, changes) };
  const offset = file.text.indexOf(cursorAfter, first.span.start) + cursorAfter.length;
  const place = places.placeOf({ file, span: { start: offset, end: offset } });
  return { title: 'Move the cursor', command: MOVE_CURSOR, arguments: [place] };
}

function fixAll(session: Session, context: FileContext): CodeAction[] {
  const { changes } = safeFixesOf(context.snapshot, findingsOf(session, context));
  const edit = changes.length > 0 ? workspaceEditOf(session, { changes, newFiles: [] }) : undefined;
  return edit ? [{ title: 'Fix all that cannot change what is exempt', kind: FIX_ALL, edit }] : [];
}
