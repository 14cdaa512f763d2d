import type { Rule } from '../rule';

export const lifetimesRules: readonly Rule[] = [];
