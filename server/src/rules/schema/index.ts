import type { Rule } from '../rule';
import { badValue } from './schema-bad-value';
import { missingKey } from './schema-missing-key';
import { misspeltType } from './schema-misspelt-type';
import { unknownKey } from './schema-unknown-key';
import { wrongType } from './schema-wrong-type';

export const schemaRules: readonly Rule[] = [unknownKey, wrongType, badValue, missingKey, misspeltType];
