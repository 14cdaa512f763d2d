import type { Rule } from '../rule';

export const psaRules: readonly Rule[] = [];
