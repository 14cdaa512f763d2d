import type { Edit, Location } from '../model/finding';

export interface TextChange extends Location {
  readonly text: string;
}

export interface ResolvedEdits {
  /** They never overlap. */
  readonly changes: readonly TextChange[];
  readonly newFiles: readonly { readonly path: string; readonly text: string }[];
}

/** The smallest changes of text. Undefined where an edit cannot be made safely, as through an alias or a hole. */
export function resolveEdits(edits: readonly Edit[]): ResolvedEdits | undefined {
  return edits.length === 0 ? { changes: [], newFiles: [] } : undefined;
}

/** Applies changes that all belong to this text. */
export function applyChanges(text: string, changes: readonly TextChange[]): string {
  return changes
    .toSorted((a, b) => a.span.start - b.span.start)
    .reduceRight(
      (result, { span, text: inserted }) => result.slice(0, span.start) + inserted + result.slice(span.end),
      text,
    );
}
