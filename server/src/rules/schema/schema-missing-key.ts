import type { Rule } from '../rule';
import { reportsOfType } from './reports';

export const missingKey: Rule = {
  id: 'schema-missing-key',
  severity: 'error',
  summary: 'A required key is missing',
  check: (context) => reportsOfType(context, 'missing-key'),
};
