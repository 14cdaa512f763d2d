import type { Rule } from '../rule';
import { reportsOfType } from './reports';

export const wrongType: Rule = {
  id: 'schema-wrong-type',
  severity: 'error',
  summary: 'A value has the wrong type, such as a map in place of a list',
  check: (context) => reportsOfType(context, 'wrong-type'),
};
