import type { Rule } from '../rule';

export const installationRules: readonly Rule[] = [];
