import type { Rule } from '../rule';
import { ourProblems } from './problems';

export const yamlSyntax: Rule = {
  id: 'yaml-syntax',
  severity: 'error',
  summary: 'A policy, an exception or a configuration is not valid YAML.',
  *check(context) {
    for (const { doc, problem, stopsServer } of ourProblems(context, 'syntax')) {
      const effect = stopsServer
        ? 'The API server will not start with this file'
        : context.file.role === 'config'
          ? 'Carveout cannot read its settings from here on'
          : 'This document cannot be applied';
      yield { at: { file: doc.file, span: problem.span }, message: `${problem.message}. ${effect}.` };
    }
  },
};
