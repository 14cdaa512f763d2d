import { about, type Rule } from '../../../../rules/rule';
import { isKyvernoObject } from '../../read/kinds';
import { anyConditionExempts } from './cel-any-condition-exempts';
import { deadCondition } from './cel-dead-condition';
import { deadPolicyRef } from './cel-dead-policy-ref';
import { expired } from './cel-expired';
import { listNotRead } from './cel-list-not-read';
import { missesPods } from './cel-misses-pods';
import { noConditions } from './cel-no-conditions';
import { noNamespaceLimit } from './cel-no-namespace-limit';
import { noPodInRequest } from './cel-no-pod-in-request';
import { partialCancelsFull } from './cel-partial-cancels-full';
import { podConditionOnController } from './cel-pod-condition-on-controller';
import { syntax } from './cel-syntax';
import { undeclaredName } from './cel-undeclared-name';
import { unguardedField } from './cel-unguarded-field';
import { unsetVariable } from './cel-unset-variable';
import { workloadStillBlocked } from './cel-workload-still-blocked';
import { wrongExceptionKind } from './cel-wrong-exception-kind';
import { wrongType } from './cel-wrong-type';

export const celRules: readonly Rule[] = about(isKyvernoObject, [
  anyConditionExempts,
  noPodInRequest,
  deadCondition,
  deadPolicyRef,
  expired,
  listNotRead,
  missesPods,
  noConditions,
  noNamespaceLimit,
  partialCancelsFull,
  podConditionOnController,
  syntax,
  undeclaredName,
  unguardedField,
  unsetVariable,
  workloadStillBlocked,
  wrongExceptionKind,
  wrongType,
]);
