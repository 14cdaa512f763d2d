import type { Rule } from '../rule';
import { reportsOfType } from './reports';

export const unknownKey: Rule = {
  id: 'schema-unknown-key',
  severity: 'error',
  summary: 'A key is misspelt, misplaced or not in the schema',
  check: (context) => reportsOfType(context, 'unknown-key'),
};
