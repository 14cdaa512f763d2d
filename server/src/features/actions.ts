import { uniqueBy } from '../model/collections';
import type { Span } from '../model/document';
import type { Edit, Finding } from '../model/finding';
import { askProviders } from '.';
import { contextAt } from './cursor';
import type { Action, FileContext } from './provider';

export interface OfferedAction extends Action {
  /** The finding that it mends or silences. */
  readonly finding?: Finding;
  readonly preferred?: boolean;
}

/** The fixes of the findings in the span, then what providers offer, and last the ways to ignore. */
export function actionsAt(context: FileContext, span: Span, findings: readonly Finding[]): OfferedAction[] {
  const touched = findings.filter(
    (finding) => finding.span.start <= span.end && span.start <= finding.span.end,
  );
  const cursor = contextAt(context, span.start);
  return [
    ...touched.flatMap((finding) =>
      finding.fixes.map(({ title, edits, safe }, index) => ({
        title,
        edits,
        finding,
        preferred: safe && index === 0,
      })),
    ),
    ...askProviders(context, (provider) => cursor && provider.actions?.(cursor)),
    ...uniqueBy(touched, ({ rule }) => rule).flatMap((finding) => ignoreAction(context, finding) ?? []),
  ];
}

export function editsOf({ edits }: Action): readonly Edit[] {
  return typeof edits === 'function' ? edits() : edits;
}

function ignoreAction(context: FileContext, finding: Finding): OfferedAction | undefined {
  const at = contextAt(context, finding.span.start)?.node;
  return (
    at && {
      title: `Ignore ${finding.rule} here`,
      edits: [{ op: 'comment', at, text: `carveout-ignore: ${finding.rule} reviewed and intended` }],
      finding,
    }
  );
}
