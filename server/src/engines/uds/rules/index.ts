import { about, type Rule } from '../../../rules/rule';
import { holdsExemptions } from '../read/exemptions';
import { catchAll } from './uds-catch-all';
import { emptyExemption } from './uds-empty-exemption';
import { exemptionNamespace } from './uds-exemption-namespace';
import { globPattern } from './uds-glob-pattern';
import { ignoredNamespace } from './uds-ignored-namespace';
import { invalidPattern } from './uds-invalid-pattern';
import { leftoverAnnotation } from './uds-leftover-annotation';
import { matcherNamespace } from './uds-matcher-namespace';
import { missingPolicy } from './uds-missing-policy';
import { mutationSideEffect } from './uds-mutation-side-effect';
import { notShipped } from './uds-not-shipped';
import { onePhaseMatch } from './uds-one-phase-match';
import { patternNeverMatches } from './uds-pattern-never-matches';
import { policyTooNew } from './uds-policy-too-new';
import { repeatedPolicy } from './uds-repeated-policy';
import { ridesAlong } from './uds-rides-along';
import { shadowedEntry } from './uds-shadowed-entry';
import { slowPattern } from './uds-slow-pattern';
import { stillBlocked } from './uds-still-blocked';
import { unanchoredName } from './uds-unanchored-name';
import { undescribedEntry } from './uds-undescribed-entry';
import { unneededPolicy } from './uds-unneeded-policy';
import { unreadOverride } from './uds-unread-override';
import { wrongKind } from './uds-wrong-kind';

export const udsRules: readonly Rule[] = [
  leftoverAnnotation,
  unreadOverride,
  ...about(holdsExemptions, [
    catchAll,
    emptyExemption,
    exemptionNamespace,
    globPattern,
    ignoredNamespace,
    invalidPattern,
    matcherNamespace,
    missingPolicy,
    mutationSideEffect,
    notShipped,
    onePhaseMatch,
    patternNeverMatches,
    policyTooNew,
    repeatedPolicy,
    ridesAlong,
    shadowedEntry,
    slowPattern,
    stillBlocked,
    unanchoredName,
    undescribedEntry,
    unneededPolicy,
    wrongKind,
  ]),
];
