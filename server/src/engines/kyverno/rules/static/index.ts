import { about, type Rule } from '../../../../rules/rule';
import { isKyvernoObject } from '../../read/kinds';
import { contradictoryMatch } from './kyverno-contradictory-match';
import { emptyMatch } from './kyverno-empty-match';
import { impossibleName } from './kyverno-impossible-name';
import { impossibleValue } from './kyverno-impossible-value';
import { missingKind } from './kyverno-missing-kind';
import { missingRuleName } from './kyverno-missing-rule-name';
import { nameMissesRequests } from './kyverno-name-misses-requests';
import { noNamespaceLimit } from './kyverno-no-namespace-limit';
import { operationsIgnored } from './kyverno-operations-ignored';
import { outsidePolicy } from './kyverno-outside-policy';
import { policyNameMismatch } from './kyverno-policy-name-mismatch';
import { policyFiltered } from './kyverno-policy-filtered';
import { shadowedEntry } from './kyverno-shadowed-entry';
import { unknownKind } from './kyverno-unknown-kind';
import { unknownRule } from './kyverno-unknown-rule';

export const staticRules: readonly Rule[] = [
  unknownKind,
  impossibleName,
  contradictoryMatch,
  noNamespaceLimit,
  ...about(isKyvernoObject, [
    missingRuleName,
    missingKind,
    nameMissesRequests,
    impossibleValue,
    emptyMatch,
    operationsIgnored,
    outsidePolicy,
    policyFiltered,
    shadowedEntry,
    unknownRule,
    policyNameMismatch,
  ]),
];
