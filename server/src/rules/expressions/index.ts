import type { Rule } from '../rule';

export const expressionsRules: readonly Rule[] = [];
