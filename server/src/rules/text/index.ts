import type { Rule } from '../rule';
import { yamlDuplicateKey } from './yaml-duplicate-key';
import { yamlLimit } from './yaml-limit';
import { yamlSyntax } from './yaml-syntax';

export const textRules: readonly Rule[] = [yamlSyntax, yamlDuplicateKey, yamlLimit];
