import { about, type Rule } from '../../../../rules/rule';
import { isKyvernoObject } from '../../read/kinds';
import { conditionUnguarded } from './kyverno-condition-unguarded';
import { conditionWrongKind } from './kyverno-condition-wrong-kind';
import { deadCondition } from './kyverno-dead-condition';
import { jmespathFunction } from './kyverno-jmespath-function';
import { jmespathSyntax } from './kyverno-jmespath-syntax';

export const expressionsRules: readonly Rule[] = about(isKyvernoObject, [
  jmespathSyntax,
  jmespathFunction,
  deadCondition,
  conditionUnguarded,
  conditionWrongKind,
]);
