import type { Rule } from '../rule';

export const yamlLimit: Rule = {
  id: 'yaml-limit',
  severity: 'warning',
  summary: 'A file is too large, too deeply nested or has too many aliases to be read.',
  *check({ file }) {
    for (const { type, span, message } of file.docs.flatMap(({ problems }) => problems)) {
      if (type !== 'limit') continue;
      yield {
        at: { file: file.source, span },
        message: `${message}, so it is not checked. Split or simplify it, or exclude it in .carveout.yaml.`,
      };
    }
  },
};
