import { written } from '../../../analysis/requirements/pods';
import type {
  EnforcingRule,
  Exemption,
  Requirement,
  Subject,
} from '../../../analysis/requirements/requirement';
import { breakingValues, violatingExampleAt, type Site } from '../../../analysis/requirements/sites';
import {
  allOf,
  anyOf,
  constant,
  countOf,
  FALSE,
  is,
  keyOf,
  negate,
  opaque,
  TRUE,
  type Field,
  type Formula,
} from '../../../expr/sets/formula';
import { CONTROLS } from '../../../kubernetes/pod-security/controls';
import { findViolations, LATEST } from '../../../kubernetes/pod-security/field-violations';
import { podContainers } from '../../../kubernetes/pod-security/pod';
import { perKey, perObject } from '../../../model/memo';
import type { Node } from '../../../model/node';
import { isUnknown } from '../../../model/unknown';
import type { ValueMap } from '../../../model/value';
import { IMAGE, isPodOwner, OPERATION, ORDINARY_IMAGE, SUBRESOURCE } from '../../../scope/formula/fields';
import { fingerprint, likeAny, templated } from '../../../scope/formula/texts';
import type { Side } from '../../../scope/side';
import type { PodSecurityEntry } from '../read/legacy/exceptions';
import { isOneOf } from './actions';
import { spoilers, type Waiver } from './waivers';

/** A rule that checks the Pod Security Standards. */
interface Standard {
  /** With the exemptions of its scope, action, resource filters and webhook selectors. */
  readonly enforcingRule: EnforcingRule;
  /** Its `validate.podSecurity`; the strictest is assumed without one. */
  readonly settings: Node | undefined;
  readonly exclude: readonly PodSecurityEntry[];
  readonly waivers: readonly Waiver[];
}

interface Claim {
  readonly entry: PodSecurityEntry;
  readonly subject: Subject;
  readonly applies: Formula;
}

const SECOND_IMAGE: Field = { ...IMAGE, id: 'second image', preferred: ['registry.example.com/sidecar:1'] };

export function standardRequirements(
  sites: readonly Site[],
  standards: readonly Standard[],
  side: Side,
): Requirement[] {
  const evaluated = allOf(
    isPodOwner(),
    is(OPERATION, 'CREATE', 'UPDATE'),
    is(SUBRESOURCE, '', 'ephemeralcontainers'),
  );
  const prepared = standards.map((standard) => ({
    ...standard,
    claims: claimsOf(standard),
    whole: standard.waivers.flatMap(wholeRule),
  }));
  return sites.flatMap((site): Requirement[] => {
    const enforcingRulesWith = (
      entries: (claims: readonly Claim[], settings: Node | undefined) => Exemption[],
      isIndirect = false,
    ): EnforcingRule[] =>
      prepared.flatMap(({ enforcingRule, settings, waivers, claims, whole }) => {
        const raises: EnforcingRule['raises'] = (violation) =>
          enforcingRule.raises(violation) &&
          (site.field === undefined ||
            (violation.field === site.field && violation.control === site.control));
        const level = {
          subject: enforcingRule.subject,
          part: 'level',
          holds: negate(checkedAt(site, settings)),
        };
        const shared = (exemptions: readonly Exemption[]): readonly Exemption[] =>
          isIndirect ? exemptions.map((exemption) => ({ ...exemption, isIndirect })) : exemptions;
        const mine = claims.filter(
          ({ entry: { controlName } }) => isUnknown(controlName.value) || controlName.value === site.control,
        );
        const enforcingRuleWith = (listed: readonly Claim[], more: readonly Exemption[]): EnforcingRule => ({
          ...enforcingRule,
          raises,
          exemptions: [
            ...shared([...enforcingRule.exemptions, level, ...more]),
            ...entries(listed, settings),
          ],
        });
        return [
          enforcingRuleWith(mine, whole),
          ...spoilers(
            enforcingRuleWith(
              mine.filter(({ subject }) => subject === enforcingRule.subject),
              [],
            ),
            waivers,
            side,
          ),
        ];
      });
    const requirement: Requirement = {
      key: `kyverno ${site.key}`,
      given: allOf(evaluated, site.further ? negate(is(site.further, ...site.allowed)) : TRUE),
      enforcingRules: enforcingRulesWith((claims, settings) => {
        // Of the values in one violation, an entry need list only those that the level forbids.
        const harmless = site.values.map((value) =>
          claims.length > 0 && site.values.length > 1
            ? negate(checkedAt({ ...site, values: [value] }, settings))
            : FALSE,
        );
        return claims.map((claim) => exemptionOf(claim, site, side, { harmless }));
      }),
      violatingExamples: (model, violations) => [violatingExampleAt(site, model, violations)],
    };
    if (!isReachedByAccident(site) || site.values.length > 0) return [requirement];
    const ordered: Requirement = {
      ...requirement,
      key: `${requirement.key} in order`,
      enforcingRules: enforcingRulesWith((claims) => orderExemptions(claims, site, side), true),
      violatingExamples(model) {
        const { deed, pod } = violatingExampleAt(site, model, 2);
        const image = model.valueOf(SECOND_IMAGE) ?? ORDINARY_IMAGE;
        return [
          {
            deed: `${deed}, one of them with image ${image}`,
            pod: written(pod, [['spec', 'containers', 1, 'image'], image]),
          },
        ];
      },
    };
    return [requirement, ordered];
  });
}

function claimsOf({ enforcingRule, exclude, waivers }: Standard): Claim[] {
  return [
    ...exclude.map((entry) => ({ entry, subject: enforcingRule.subject, applies: TRUE })),
    ...waivers.flatMap(({ exception, subject, holds }) =>
      exception.podSecurity.map((entry) => ({ entry, subject, applies: holds })),
    ),
  ];
}

function wholeRule({ exception: { podSecurity, spec }, subject, holds }: Waiver): Exemption[] {
  if (podSecurity.length === 0) return [{ subject, holds }];
  return podSecurity.every(({ node }) => isUnknown(node.value))
    ? [{ subject, holds: allOf(holds, templated(spec.at('podSecurity'))) }]
    : [];
}

function checkedAt(site: Site, settings: Node | undefined): Formula {
  const [level, version] = [settings?.at('level'), settings?.at('version')];
  const standards = version?.string?.startsWith('v') ? version.string : LATEST;
  const under = (restricted: boolean): Formula => breakingUnder(site, restricted, standards);
  const baseline = level ? isOneOf(level, 'baseline') : FALSE;
  const checked =
    baseline === FALSE
      ? under(true)
      : anyOf(under(false), baseline === TRUE ? FALSE : allOf(negate(baseline), under(true)));
  return version && isUnknown(version.value) ? allOf(checked, templated(version)) : checked;
}

/** It depends on no cluster, and every rule of each asks for it. */
const knownBreaking = perKey((): { formula?: Formula } => ({}));

function breakingUnder(site: Site, restricted: boolean, version: string): Formula {
  const key = `${site.key} ${site.values.map(({ id }) => id).join()} ${restricted} ${version}`;
  return (knownBreaking(key).formula ??= breakingValues(site, (pod: ValueMap) =>
    findViolations({ pod, containers: podContainers(pod), restricted, version }, checksOf(site)).some(
      ({ field }) => site.field === undefined || field === site.field,
    ),
  ));
}

/** Those that can report the site's field. */
const checksOf = perObject(({ control, field }: Site) =>
  field === undefined
    ? undefined
    : CONTROLS.filter(
        ({ name, fields }) => name === control || fields.some(({ path }) => path === field),
      ).flatMap(({ checks }) => checks),
);

/** An entry without images is tried on a made-up container, whose error it then strikes from a real one. */
function isReachedByAccident({ list, inherited }: Site): boolean {
  return list === 'containers' && inherited === true;
}

function exemptionOf(
  { entry, subject, applies }: Claim,
  site: Site,
  side: Side,
  { image = IMAGE, harmless = [] }: { image?: Field; harmless?: readonly Formula[] } = {},
): Exemption {
  const { controlName, images, restrictedField, values } = entry;
  const isImageless = images.length === 0;
  const reaches = site.list
    ? isImageless
      ? constant(isReachedByAccident(site))
      : likeAny(image, images, side)
    : constant(isImageless);
  const fits = allOf(
    applies,
    isOneOf(controlName, site.control ?? ''),
    reaches,
    (restrictedField.text ?? '') === '' ? TRUE : isOneOf(restrictedField, site.field ?? ''),
  );
  const lists = (fields: readonly Field[]): Formula =>
    values.length === 0
      ? TRUE
      : allOf(...fields.map((field, index) => anyOf(likeAny(field, values, side), harmless[index] ?? FALSE)));
  const exemption = {
    subject,
    lifts: site.control,
    part: applies === TRUE ? 'podSecurity.exclude' : undefined,
  };
  if (site.list && isImageless) return { ...exemption, holds: fits, spare: FALSE };
  return {
    ...exemption,
    holds: allOf(fits, lists(site.values)),
    spare: site.further && allOf(fits, lists([site.further])),
  };
}

/** Of two containers, the accident excuses the second only if an earlier entry has taken the first. */
function orderExemptions(claims: readonly Claim[], site: Site, side: Side): Exemption[] {
  const exemptions = claims.map((claim) => ({ claim, ...exemptionOf(claim, site, side) }));
  const accidents = exemptions.filter(({ spare }) => spare);
  const [first] = claims;
  if (!first) return [];
  const second = exemptions
    .filter(({ spare }) => !spare)
    .map(({ claim }) => exemptionOf(claim, site, side, { image: SECOND_IMAGE }).holds);
  return [
    {
      subject: first.subject,
      holds: anyOf(
        ...second,
        countOf(
          2,
          accidents.map(({ holds }) => holds),
        ),
      ),
      isIndirect: true,
    },
    ...accidents.map((accident) => {
      const earlier = exemptions.slice(0, exemptions.indexOf(accident)).filter(({ spare }) => !spare);
      return {
        subject: accident.subject,
        lifts: site.control,
        holds: allOf(accident.holds, anyOf(...earlier.map(({ holds }) => holds))),
      };
    }),
  ];
}

/** With three entries or more, each removal also reorders the errors that are left, which no set describes. */
export function reorderings(site: Site, mine: readonly Waiver[], theirs: readonly Waiver[]): Requirement[] {
  const entriesOf = (waivers: readonly Waiver[]): { key: string; waiver: Waiver; isImageless: boolean }[] =>
    waivers.flatMap((waiver) =>
      waiver.exception.podSecurity
        .filter(({ controlName }) => controlName.value === site.control)
        .map(({ node, images }) => ({
          waiver,
          isImageless: images.length === 0,
          key: fingerprint(node.value) + keyOf(waiver.holds),
        })),
    );
  if (!isReachedByAccident(site) || site.values.length > 0) return [];
  const [own, other] = [entriesOf(mine), entriesOf(theirs)];
  const common = (list: typeof own, among: typeof own): string => {
    const keys = new Set(among.map(({ key }) => key));
    return list.flatMap(({ key }) => (keys.has(key) ? key : [])).join();
  };
  const [order, theirOrder] = [common(own, other), common(other, own)];
  if (order === theirOrder || order.length !== theirOrder.length) return [];
  const crowded = countOf(
    3,
    own.map(({ waiver }) => waiver.holds),
  );
  const exemptions = own
    .filter(({ isImageless }) => isImageless)
    .map(({ waiver }) => ({
      subject: waiver.subject,
      holds: allOf(waiver.holds, crowded, opaque(order, 'the entries come in this order')),
    }));
  const enforcingRule = {
    id: 'order',
    title: site.control ?? '',
    subject: { title: '', node: undefined },
    exemptions,
    raises: () => false,
  };
  const unknownReason = 'with an entry that has no images, the result depends on the order of the entries';
  return [
    {
      key: `kyverno ${site.key} reordered`,
      given: isPodOwner(),
      enforcingRules: [enforcingRule],
      unknownReason,
      violatingExamples: (model) => [violatingExampleAt(site, model, 2)],
    },
  ];
}
