import type { Rule } from '../rule';

export const chartsRules: readonly Rule[] = [];
