import type { Rule } from '../rule';
import { ourProblems } from './problems';

export const yamlDuplicateKey: Rule = {
  id: 'yaml-duplicate-key',
  severity: 'warning',
  summary: 'A map has the same key twice, so one of the values is lost.',
  *check(context) {
    for (const { doc, problem, refusal } of ourProblems(context, 'duplicate-key')) {
      const effect = refusal
        ? `so ${refusal}`
        : context.file.role === 'config'
          ? 'so Carveout uses this value and drops the earlier one'
          : 'so kubectl keeps this value and drops the earlier one, and Kustomize refuses the file';
      yield {
        at: { file: doc.file, span: problem.span },
        message: `${problem.message}, ${effect}. Merge the two entries, or remove one.`,
        severity: refusal ? 'error' : undefined,
      };
    }
  },
};
