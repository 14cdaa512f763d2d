import { emptyParts } from '../../../engines/kyverno/implied/scope';
import type { Rule } from '../../rule';
import { readableExceptions } from './exceptions';

export const emptyMatch: Rule = {
  id: 'kyverno-empty-match',
  severity: 'warning',
  summary: 'An empty match or filter matches nothing',
  *check(context) {
    for (const exception of readableExceptions(context)) {
      const { node, mode, filters } = exception.match;
      // In a template, a list is empty on the path where it ranges over nothing.
      if (node.doc.origin === 'template' && filters.length === 0) continue;
      for (const part of emptyParts(exception)) {
        const effect =
          mode === 'any' && filters.length > 1 ? 'it adds nothing' : 'this exception does nothing';
        yield {
          at: part,
          message: `An empty ${filters.length > 0 ? 'filter' : 'match'} matches no request, so ${effect}. List the kinds, namespaces and names to exempt.`,
        };
      }
    }
  },
};
