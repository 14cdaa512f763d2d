import type { Rule } from '../rule';

export const udsRules: readonly Rule[] = [];
