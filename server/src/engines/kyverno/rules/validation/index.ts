import { about, type Rule } from '../../../../rules/rule';
import { isKyvernoObject } from '../../read/kinds';
import { apiVersion } from './kyverno-api-version';
import { autogenAll } from './kyverno-autogen-all';
import { controlNeedsImages } from './kyverno-control-needs-images';
import { controlNotInLevel } from './kyverno-control-not-in-level';
import { controlTakesNoImages } from './kyverno-control-takes-no-images';
import { emptyPolicyReference } from './kyverno-empty-policy-reference';
import { exceptionNotRead } from './kyverno-exception-not-read';
import { fieldNeedsValues } from './kyverno-field-needs-values';
import { fieldNotInRelease } from './kyverno-field-not-in-release';
import { invalidMatch } from './kyverno-invalid-match';
import { labelNotString } from './kyverno-label-not-string';
import { legacyException } from './kyverno-legacy-exception';
import { generateTarget, notInBackground, policyRefused } from './kyverno-policy-refused';
import { unknownRestrictedField } from './kyverno-unknown-restricted-field';
import { userInfoInBackground } from './kyverno-user-info-in-background';

export const validationRules: readonly Rule[] = [
  apiVersion,
  ...about(isKyvernoObject, [
    autogenAll,
    legacyException,
    fieldNotInRelease,
    invalidMatch,
    labelNotString,
    userInfoInBackground,
    emptyPolicyReference,
    controlNeedsImages,
    controlTakesNoImages,
    fieldNeedsValues,
    unknownRestrictedField,
    controlNotInLevel,
    exceptionNotRead,
    policyRefused,
    notInBackground,
    generateTarget,
  ]),
];
