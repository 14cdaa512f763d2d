import type { Rule } from '../rule';
import { reportProblems } from './problems';

export const undeclaredName: Rule = {
  id: 'cel-undeclared-name',
  severity: 'error',
  summary: 'A CEL expression uses a variable, field or function that does not exist',
  check: (context) =>
    reportProblems(context, ['undeclared'], ({ node }, { span, message }) => {
      if (node.string?.slice(0, span.end).endsWith('request.object'))
        return { message: 'In CEL it is plain object.' };
      return message.endsWith('variable here')
        ? { message: 'Start from object or request, or quote it if it is text.' }
        : undefined;
    }),
};
