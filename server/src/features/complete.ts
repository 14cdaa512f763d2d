import { uniqueBy } from '../model/collections';
import type { SourceFile } from '../model/document';
import { cursorAt, nodeAt, type Cursor } from '../text/cursor';
import { rootsOf } from '../sources/objects/roots';
import { askProviders } from '.';
import { insertionOf, type Proposal } from './insertion';
import type { CursorContext, FileContext } from './provider';
import { ruleIdsInComment } from './rule-ids';
import { completeFromSchema, schemaOf } from './schemas';
import { explainerAt } from './topics';
import { typeKeysAt, typeValuesAt } from './type-keys';

/** With `afterSpace` the user has typed a space or a bracket, and has not asked for a list. */
export function completionsAt(context: FileContext, offset: number, { afterSpace = false } = {}): Proposal[] {
  const known = [...ruleIdsInComment(context, offset), ...inDocument(context, offset)];
  // A space that only indents a line should not open a list of keys.
  if (afterSpace) return known.filter(({ part }) => part === 'value');
  if (known.length > 0 || context.file.role === 'config') return known;
  return [...typeKeysAt(context, offset), ...typeValuesAt(context, offset)];
}

function inDocument(context: FileContext, offset: number): Proposal[] {
  const { source, chart } = context.file;
  const cursor = cursorAt(source, offset, { chart });
  const proposals = cursor ? propose(context, cursor, offset) : [];
  const inner = proposals.length === 0 && cursor?.string ? blockAround(context, offset) : undefined;
  const innerCursor = inner && cursorAt(inner, offset);
  return innerCursor ? propose(context, innerCursor, offset) : proposals;
}

function propose(context: FileContext, cursor: Cursor, offset: number): Proposal[] {
  return questionsOf(context, cursor).flatMap((question) => {
    const { part, node } = question;
    const own = askProviders(context, (provider) => provider.complete?.(question));
    // A provider that offers values knows which of the schema's fit here.
    const all = part === 'value' && own.length > 0 ? own : [...own, ...completeFromSchema(question)];
    const explain = part === 'value' && all.length > 0 ? explainerAt(question) : undefined;
    return uniqueBy(all, ({ label }) => label).map((completion) => {
      const { label, keywords, detail, replaces } = completion;
      const keySchema = part === 'key' && node.parent ? schemaOf(question, node.parent.at(label)) : undefined;
      const { span, text } = insertionOf(completion, {
        cursor,
        part,
        keySchema,
        source: context.file.source,
        offset,
      });
      const documentation =
        completion.documentation ?? (replaces === undefined ? explain?.(label) : undefined);
      return { label, keywords, detail, documentation, part, span, text };
    });
  });
}

/** After a dash, a value or the first key of a map may follow. */
function questionsOf(
  context: FileContext,
  { root: top, node, expects, prefix, string, inFlow }: Cursor,
): CursorContext[] {
  const root = rootsOf(top.doc).findLast((each) => each.contains(node)) ?? top;
  const key: CursorContext = { ...context, root, node: node.at(prefix), part: 'key' };
  if (expects === 'key') return [key];
  const value: CursorContext = { ...context, root, node, part: 'value', string };
  return typeof node.step === 'number' && !inFlow && schemaOf(value, node)?.types.includes('object')
    ? [key, value]
    : [value];
}

/** The lines of the block string at the cursor, to be read as YAML. All before them is blanked, so offsets hold. */
function blockAround({ file: { source, docs } }: FileContext, offset: number): SourceFile | undefined {
  const lastWritten = source.text.slice(0, offset).trimEnd().length;
  const span = nodeAt(docs, lastWritten)?.node.span();
  if (!span || source.text[span.start] !== '|') return undefined;
  const start = source.text.indexOf('\n', span.start);
  const text =
    source.text.slice(0, start).replace(/./g, ' ') + source.text.slice(start, Math.max(span.end, offset));
  return { path: source.path, text };
}
