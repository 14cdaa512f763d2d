import type { Rule } from '../rule';
import { ourProblems } from './problems';

export const yamlSyntax: Rule = {
  id: 'yaml-syntax',
  severity: 'error',
  summary: 'A policy, an exception or a configuration is not valid YAML.',
  *check(context) {
    for (const { doc, problem, refusal } of ourProblems(context, 'syntax')) {
      const effect =
        refusal ??
        (context.file.role === 'config'
          ? 'Carveout cannot read all its settings'
          : 'the document cannot be applied');
      yield {
        at: { file: doc.file, span: problem.span },
        message: `${problem.message}. As it is, ${effect}.`,
      };
    }
  },
};
