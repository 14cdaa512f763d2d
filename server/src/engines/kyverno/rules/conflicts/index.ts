import { about, type Rule } from '../../../../rules/rule';
import { isKyvernoObject } from '../../read/kinds';
import { guardrailDeniesOwner } from './kyverno-guardrail-denies-owner';
import { guardrailMissesKinds } from './kyverno-guardrail-misses-kinds';
import { guardrailPatchType } from './kyverno-guardrail-patch-type';
import { intentOverlap } from './kyverno-intent-overlap';
import { missingOperations } from './kyverno-missing-operations';
import { mutationConflict } from './kyverno-mutation-conflict';
import { mutationRefused } from './kyverno-mutation-refused';
import { mutationUndoesException } from './kyverno-mutation-undoes-exception';

export const conflictsRules: readonly Rule[] = about(isKyvernoObject, [
  guardrailDeniesOwner,
  guardrailMissesKinds,
  guardrailPatchType,
  intentOverlap,
  missingOperations,
  mutationConflict,
  mutationRefused,
  mutationUndoesException,
]);
