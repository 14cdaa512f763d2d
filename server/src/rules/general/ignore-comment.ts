import { closest } from '../../expr/spelling';
import { ignoreComments } from '../ignore-comments';
import type { Rule } from '../rule';

export const ignoreComment: Rule = {
  id: 'ignore-comment',
  severity: 'info',
  summary: 'An ignore comment that names no known rule, or gives no reason.',
  *check({ file: { source: file }, rules }) {
    for (const comment of ignoreComments(file)) {
      const ids = rules.map(({ id }) => id);
      const at = { file, span: comment.span };
      if (comment.rules.length === 0) {
        yield {
          at,
          message:
            'This comment names no rule, so it silences nothing. Write "# carveout-ignore: RULE reason".',
        };
      } else if (comment.reason === '') {
        yield { at, severity: 'hint', message: 'Say why after the rule id, for whoever reviews this.' };
      }
      for (const { id, span } of comment.rules.filter((named) => !ids.includes(named.id))) {
        const meant = closest(id, ids);
        yield {
          at: { file, span },
          message: `No rule is called "${id}", so this comment silences nothing.${meant ? ` Did you mean ${meant}?` : ''}`,
          fixes: meant
            ? [
                {
                  title: `Change to ${meant}`,
                  safe: false,
                  edits: [{ op: 'replace-text', at: { file, span }, text: meant }],
                },
              ]
            : [],
        };
      }
    }
  },
};
