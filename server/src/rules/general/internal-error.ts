import type { SourceFile } from '../../model/document';
import { firstLineOf } from '../locate';
import type { Report, Rule } from '../rule';

/** The runner reports it for any rule that throws. */
export const internalError: Rule = {
  id: 'internal-error',
  severity: 'info',
  summary: 'A rule failed on this file, so some findings may be missing.',
  check: () => [],
};

export function reportFailure(rule: Rule, file: SourceFile, error: unknown): Report {
  const cause = error instanceof Error ? error.message : String(error);
  return {
    at: firstLineOf(file),
    message: `Carveout's rule ${rule.id} failed on this file (${cause}), so its findings are missing. The other rules ran.`,
  };
}
