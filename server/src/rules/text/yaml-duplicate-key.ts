import type { Rule } from '../rule';
import { ourProblems } from './problems';

export const yamlDuplicateKey: Rule = {
  id: 'yaml-duplicate-key',
  severity: 'warning',
  summary: 'A map has the same key twice, so one of the values is lost.',
  *check(context) {
    for (const { doc, problem, stopsServer } of ourProblems(context, 'duplicate-key')) {
      const effect = stopsServer
        ? 'so the API server will not start with this file'
        : context.file.role === 'config'
          ? 'so Carveout uses this value and drops the earlier one'
          : 'so kubectl keeps this value and drops the earlier one, and Kustomize refuses the file';
      yield {
        at: { file: doc.file, span: problem.span },
        message: `${problem.message}, ${effect}. Merge the two entries, or remove one.`,
        severity: stopsServer ? 'error' : undefined,
      };
    }
  },
};
