import type { Rule } from '../rule';

export const kyvernoRules: readonly Rule[] = [];
