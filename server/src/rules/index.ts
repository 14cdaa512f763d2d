import { celRules } from './cel';
import { conflictsRules } from './conflicts';
import { expressionsRules } from './expressions';
import { generalRules } from './general';
import { installationRules } from './installation';
import { kyvernoRules } from './kyverno';
import { lifetimesRules } from './lifetimes';
import { psaRules } from './psa';
import { schemaRules } from './schema';
import { textRules } from './text';
import { udsRules } from './uds';
import type { Rule } from './rule';

export const RULES: readonly Rule[] = [
  ...textRules,
  ...schemaRules,
  ...kyvernoRules,
  ...expressionsRules,
  ...celRules,
  ...udsRules,
  ...psaRules,
  ...generalRules,
  ...conflictsRules,
  ...installationRules,
  ...lifetimesRules,
];
