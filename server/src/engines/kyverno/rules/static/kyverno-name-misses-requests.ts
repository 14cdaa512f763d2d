import { display } from '../../../../model/unknown';
import { quote } from '../../../../model/wording';
import { causesIn } from '../../../../rules/causes';
import type { Rule } from '../../../../rules/rule';
import { nameGaps } from '../../static/names';
import { readableExceptions } from './exceptions';

export const nameMissesRequests: Rule = {
  id: 'kyverno-name-misses-requests',
  severity: 'warning',
  summary: 'names reaches a controller but not its Pods, or the reverse',
  *check(context) {
    for (const exception of readableExceptions(context)) {
      for (const { pattern, reached, missed, addition, likely } of nameGaps(exception, context.cluster)) {
        const [covered, left] = [reached, missed].map(({ kind, name }) => `${kind} ${display(name)}`);
        const list = pattern.step === 'name' || pattern.string === undefined ? undefined : pattern.parent;
        yield {
          at: pattern,
          explains: likely ? causesIn(exception, 'name') : [],
          severity: likely ? 'warning' : 'info',
          message: `${quote(display(pattern.text ?? ''))} matches ${covered}, but no name matches ${left}, which ${likely ? 'is still' : 'would still be'} denied. A controller adds a generated suffix to the names of what it creates. Add ${quote(addition)}.`,
          fixes: list
            ? [
                {
                  title: `Add ${addition}`,
                  safe: false,
                  edits: [{ op: 'append', at: list, values: [addition] }],
                },
              ]
            : [],
        };
      }
    }
  },
};
