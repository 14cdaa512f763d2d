import type { Rule } from '../rule';
import { acceptedRules } from './accepted';
import { aloneRules } from './alone';
import { coverageRules } from './coverage';

export const kyvernoRules: readonly Rule[] = [...acceptedRules, ...aloneRules, ...coverageRules];
