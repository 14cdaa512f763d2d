import type { ExceptionWriter } from '../../../analysis/suggest/writer';
import { admissionFilters } from '../evaluate/admission-filters';
import { celFamily } from '../evaluate/cel';
import { validateLegacy } from '../evaluate/legacy/validate';
import { isCelException } from '../read/cel/exceptions';
import { isLegacyException } from '../read/legacy/exceptions';
import { celDrafts } from './cel';
import { answerDenials, errorsIn } from './denial/answer';
import { readKyvernoDenials, readReportResult } from './denial/read';
import { containersIn } from './denial/rebuild';
import { celAdditions, legacyAdditions } from './extend';
import { legacyDrafts } from './legacy';
import { narrowerCelFields, narrowerLegacyFields } from './narrower';
import { kyvernoNotes } from './notes';
import { kyvernoExceptionNamespace } from './namespace';
import { kyvernoRemedy } from './remedy';

export const kyvernoWriter: ExceptionWriter = {
  home: kyvernoExceptionNamespace,
  remedy: kyvernoRemedy,
  whyUnwaivable: ({ violation }) =>
    violation.precedesExceptions
      ? `No exception can lift ${violation.policy}, whose ${violation.rule === undefined ? 'matchConditions' : 'preconditions'} end in an error before Kyverno looks at exceptions. Correct them in the policy.`
      : undefined,
  formOf: ({ rule }) => (rule === undefined ? 'kyverno-cel' : 'kyverno-legacy'),
  filteredViolations: (request, cluster) =>
    admissionFilters(request, cluster).evaluated === false
      ? [...validateLegacy(request, cluster), celFamily.validate(request, cluster)].flatMap(
          ({ violations }) => violations,
        )
      : [],
  drafts: (needs, job) => [
    ...legacyDrafts(
      needs.filter(({ violation }) => violation.rule !== undefined),
      job,
    ),
    ...celDrafts(
      needs.filter(({ violation }) => violation.rule === undefined),
      job,
    ),
  ],
  additions({ exception }, needs, job) {
    if (isLegacyException(exception)) return legacyAdditions(exception, needs, job);
    return isCelException(exception) ? celAdditions(exception, needs, job) : [];
  },
  narrowerFields(exception, needs, cluster) {
    if (isLegacyException(exception)) return narrowerLegacyFields(exception, needs, cluster);
    return isCelException(exception) ? narrowerCelFields(exception, needs, cluster) : [];
  },
  notes: kyvernoNotes,
  readDenials: readKyvernoDenials,
  readReportResult,
  containersIn: (denials) => containersIn(errorsIn(denials)),
  answerDenials,
};
