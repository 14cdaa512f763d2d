import {
  CompletionItemKind,
  CompletionTriggerKind,
  InsertTextFormat,
  InsertTextMode,
  MarkupKind,
  type CompletionItem,
  type Range,
  type ServerCapabilities,
} from 'vscode-languageserver';
import { completionsAt } from '../features/complete';
import type { Proposal } from '../features/insertion';
import { codeBlock, paragraphs, type Markdown } from '../features/markdown';
import { snippetsAt } from '../features/snippets';
import type { Snippet } from '../features/snippets/syntax';
import { placeholdersOf, plainTextOf } from '../features/snippets/syntax';
import type { Span } from '../model/document';
import { FOLLOW_SNIPPET, INSERT_SNIPPET, SUGGEST_VALUES } from './protocol';
import type { Session } from './session';

/** A client that cannot ask for a costly snippet later gets this many of them at once. */
const MOST_FILLED_IN = 10;

export function serveCompletion(session: Session): ServerCapabilities {
  const { connection, places, options } = session;

  connection.onCompletion(({ textDocument, position, context: trigger }) =>
    session.answer(textDocument.uri, (context, offsetOf) => {
      const offset = offsetOf(position);
      const rangeOf = (span: Span): Range => places.rangeOf({ file: context.file.source, span });
      const afterSpace = trigger?.triggerKind === CompletionTriggerKind.TriggerCharacter;
      const snippets = afterSpace ? [] : snippetsAt(context, offset);
      const affordable = snippets.filter(
        ({ body }, index) => options.runsCommands || typeof body === 'string' || index < MOST_FILLED_IN,
      );
      const items = [
        ...completionsAt(context, offset, { afterSpace }).map((proposal) =>
          proposalItem(session, proposal, rangeOf(proposal.span)),
        ),
        ...affordable.flatMap((snippet) => snippetItem(session, snippet, rangeOf(snippet.span)) ?? []),
      ];
      for (const [index, item] of items.entries()) {
        item.sortText = String(index).padStart(5, '0');
        item.insertTextMode = InsertTextMode.asIs;
      }
      return items;
    }),
  );

  session.onRequest('carveout/snippet', ({ uri, range, label }) =>
    session.answer(uri, (context, offsetOf) => {
      const body = snippetsAt(context, offsetOf(range.start)).find((each) => each.label === label)?.body;
      return typeof body === 'function' ? body() : body;
    }),
  );

  return { completionProvider: { triggerCharacters: [' ', '['] } };
}

function proposalItem({ options }: Session, proposal: Proposal, range: Range): CompletionItem {
  const { label, detail, documentation, text, part } = proposal;
  const opensValues = options.runsCommands && part === 'key' && text.endsWith(' ');
  return {
    label,
    detail,
    kind: part === 'key' ? CompletionItemKind.Property : CompletionItemKind.Value,
    documentation: documentation && markup(documentation),
    filterText: filterTextOf(proposal),
    textEdit: { range, newText: text },
    command: opensValues ? { title: 'Suggest values', command: SUGGEST_VALUES } : undefined,
  };
}

function snippetItem(session: Session, snippet: Snippet, range: Range): CompletionItem | undefined {
  const { label, detail, description } = snippet;
  const { runsCommands } = session.options;
  const head = { label, detail, kind: CompletionItemKind.Snippet, filterText: filterTextOf(snippet) };
  if (typeof snippet.body === 'function' && runsCommands) {
    const command = { title: 'Insert', command: INSERT_SNIPPET, arguments: [label] };
    return { ...head, documentation: description, textEdit: { range, newText: '' }, command };
  }
  const body = typeof snippet.body === 'function' ? snippet.body() : snippet.body;
  if (body === undefined) return undefined;
  const hasPlaceholders = session.capabilities.textDocument?.completion?.completionItem?.snippetSupport;
  return {
    ...head,
    documentation: markup(paragraphs(description, codeBlock(plainTextOf(body)))),
    insertTextFormat: hasPlaceholders ? InsertTextFormat.Snippet : InsertTextFormat.PlainText,
    textEdit: { range, newText: hasPlaceholders ? body : plainTextOf(body) },
    command: runsCommands
      ? { title: 'Suggest values', command: FOLLOW_SNIPPET, arguments: [placeholdersOf(body)] }
      : undefined,
  };
}

function filterTextOf({ label, keywords }: Pick<Proposal, 'label' | 'keywords'>): string | undefined {
  return keywords?.length ? [label, ...keywords].join(' ') : undefined;
}

function markup({ markdown }: Markdown): CompletionItem['documentation'] {
  return { kind: MarkupKind.Markdown, value: markdown };
}
