import type { Rule } from '../rule';

export const conflictsRules: readonly Rule[] = [];
