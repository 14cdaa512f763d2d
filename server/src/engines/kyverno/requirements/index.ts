import { conforming } from '../../../analysis/requirements/examples';
import type { Requirement } from '../../../analysis/requirements/requirement';
import { podSites } from '../../../analysis/requirements/sites';
import type { RequirementSource } from '../../../analysis/requirements/source';
import { APPARMOR_ANNOTATION } from '../../../kubernetes/pod-security/controls';
import { unique } from '../../../model/collections';
import type { Side } from '../../../scope/side';
import { catalogAssumptions } from '../read/catalog';
import { readLegacyExceptions } from '../read/legacy/exceptions';
import { readLegacyPolicies } from '../read/legacy/policies';
import { absentCelRequirements, absentLegacyRequirements, unnamedRequirement } from './absent';
import { filterExemptions } from './admission-filters';
import { assumedPolicies } from './assumed-policies';
import { celRequirements, celValidatorsOf, celWaiversOf, errorRequirements } from './cel';
import { indirectEffectOf } from './indirect';
import { legacyRequirements } from './legacy';
import { namesakesIn } from './namesakes';
import { reorderings } from './pod-security';
import { waiversOf } from './waivers';
import { hasAuditPolicy } from '../static/enforcement';

export const kyvernoRequirements: RequirementSource = {
  requirements,
  audits: hasAuditPolicy,
  namesakes: namesakesIn,
  indirectEffectOf,
  assumedPolicies,
  assumptions: catalogAssumptions,
  complying: (pod, { source }) => conforming(pod, source?.at('validate', 'pattern').value),
};

/** Those of known policies come first, since their examples can be simulated. */
function requirements(side: Side): Requirement[] {
  const sites = podSites(annotatedContainers(side));
  const [admissionFilters, celFilters] = [filterExemptions(side, 'legacy'), filterExemptions(side, 'cel')];
  const [waivers, theirs, celWaivers] = [
    waiversOf(side),
    waiversOf({ cluster: side.other, other: side.cluster }),
    celWaiversOf(side),
  ];
  const evaluates = celValidatorsOf(celWaivers, celFilters, side);
  return [
    ...legacyRequirements(sites, waivers, admissionFilters, side),
    ...celRequirements(evaluates, side),
    ...errorRequirements(evaluates, side),
    ...absentLegacyRequirements(sites, waivers, admissionFilters, side),
    ...absentCelRequirements(celWaivers, celFilters, side),
    ...sites.flatMap((site) => reorderings(site, waivers, theirs)),
    unnamedRequirement(admissionFilters, sites),
  ];
}

/** The containers whose AppArmor annotation an entry names. */
function annotatedContainers({ cluster, other }: Side): string[] {
  const entries = [cluster, other].flatMap((each) => [
    ...each.collect(readLegacyExceptions).flatMap(({ podSecurity }) => podSecurity),
    ...each
      .collect(readLegacyPolicies)
      .flatMap(({ rules }) => rules.flatMap(({ podSecurityExclude }) => podSecurityExclude)),
  ]);
  return unique(
    entries.flatMap(
      ({ restrictedField }) => restrictedField.string?.split(APPARMOR_ANNOTATION)[1]?.slice(0, -1) ?? [],
    ),
  );
}
