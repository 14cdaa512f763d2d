import { about, type Rule } from '../../../../rules/rule';
import { isKyvernoObject } from '../../read/kinds';
import { entriesAddUp } from './kyverno-entries-add-up';
import { exemptSidecar } from './kyverno-exempt-sidecar';
import { freesOthers } from './kyverno-frees-others';
import { halfCovered } from './kyverno-half-covered';
import { missingControl } from './kyverno-missing-control';
import { narrowImage } from './kyverno-narrow-image';
import { podSecurityIgnored } from './kyverno-podsecurity-ignored';
import { policyExclude } from './kyverno-policy-exclude';
import { skipsEveryContainer } from './kyverno-skips-every-container';
import { stillDenied } from './kyverno-still-denied';
import { wholeProfileWaived } from './kyverno-whole-profile-waived';
import { wideImage } from './kyverno-wide-image';
import { wrongNamespace } from './kyverno-wrong-namespace';

export const coverageRules: readonly Rule[] = about(isKyvernoObject, [
  entriesAddUp,
  exemptSidecar,
  freesOthers,
  halfCovered,
  missingControl,
  narrowImage,
  podSecurityIgnored,
  policyExclude,
  skipsEveryContainer,
  stillDenied,
  wholeProfileWaived,
  wideImage,
  wrongNamespace,
]);
