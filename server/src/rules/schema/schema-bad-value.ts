import type { Rule } from '../rule';
import { reportsOfType } from './reports';

export const badValue: Rule = {
  id: 'schema-bad-value',
  severity: 'error',
  summary: 'A value is not one that the schema allows',
  check: (context) => reportsOfType(context, 'bad-value'),
};
