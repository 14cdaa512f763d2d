import type { Doc, SourceFile, TextProblem } from '../model/document';
import type { Unread } from '../model/unit';
import { digestOfFile } from '../sources/digest';
import { isWorthParsing } from './parsed';

/** Zarf's files have no `apiVersion`. */
const LOOKS_LIKE_MANIFEST = [/\bapiVersion["']?\s*:|\b(ZarfPackageConfig|UDSBundle)\b/, /\bkind["']?\s*:/];

/** A file whose text may hide an object. `isListed` says that something deploys it, whatever it looks like. */
export function brokenFile(
  file: SourceFile,
  docs: readonly Doc[],
  name: string,
  isListed: boolean,
): Unread[] {
  const hides = (problem: TextProblem): boolean =>
    problem.type !== 'duplicate-key' || isSecondKind(file, problem);
  const doc = docs.find(({ problems }) => problems.some(hides));
  const problem = doc?.problems.find(hides);
  if (!doc || !problem) return [];
  const mayBeManifest = problem.type === 'limit' || LOOKS_LIKE_MANIFEST.every((key) => key.test(file.text));
  if (!isListed && !(mayBeManifest && isWorthParsing(file))) return [];
  const why = problem.type === 'duplicate-key' ? 'two objects have no --- between them' : problem.message;
  return [
    {
      name,
      at: { file, span: problem.span },
      reason: `cannot be read in full: ${why.replace(/\.$/, '')}`,
      // What a template prints may well be whole.
      cause: doc.origin === 'template' && problem.type !== 'limit' ? 'template' : 'local',
      digest: digestOfFile(file),
    },
  ];
}

/** Whether a repeated key shows that two objects have run together. */
export function isSecondKind({ text }: SourceFile, { span }: TextProblem): boolean {
  return /^\nkind\b/.test(text.slice(span.start - 1, span.start + 5));
}
