import type { Rule } from '../rule';
import { acceptedRules } from './accepted';
import { aloneRules } from './alone';

export const kyvernoRules: readonly Rule[] = [...acceptedRules, ...aloneRules];
