import type { Rule } from '../rule';

export const celRules: readonly Rule[] = [];
