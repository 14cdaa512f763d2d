import type { Finding } from '../model/finding';
import { resolveEdits, type TextChange } from '../text/edits';

interface SafeFixes {
  readonly changes: readonly TextChange[];
  readonly fixed: readonly Finding[];
}

/** The safe fixes that can be applied together. One that touches another is left for the next round. */
export function safeFixesOf(findings: readonly Finding[]): SafeFixes {
  const changes: TextChange[] = [];
  const fixed: Finding[] = [];
  for (const finding of findings) {
    const fix = finding.fixes.find(({ safe }) => safe);
    const resolved = fix && resolveEdits(fix.edits);
    if (!resolved || resolved.newFiles.length > 0) continue;
    if (resolved.changes.some((change) => changes.some((other) => touches(change, other)))) continue;
    changes.push(...resolved.changes);
    fixed.push(finding);
  }
  return { changes, fixed };
}

function touches(a: TextChange, b: TextChange): boolean {
  return a.file.path === b.file.path && a.span.start <= b.span.end && b.span.start <= a.span.end;
}
