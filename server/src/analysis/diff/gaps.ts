import type { Requirement, EnforcingRule, Exemption } from '../requirements/requirement';
import {
  allOf,
  anyOf,
  claimsOf,
  countOf,
  evaluate,
  FALSE,
  keyOf,
  negate,
  noneOf,
  TRUE,
  type Formula,
} from '../../expr/sets/formula';
import { Solver, type Model } from '../../expr/sets/solver';
import { groupBy } from '../../model/collections';
import type { Violation } from '../../model/decision';
import { isUnknown } from '../../model/unknown';

/** The change is proved by then, so a neater example is worth only a short search. */
const STEPS_FOR_A_BETTER_EXAMPLE = 100;

export type Requirements = ReadonlyMap<string, Requirement>;

/** A rule of one side, and an exemption that only the other side has in it. */
export interface Lead {
  readonly requirement: Requirement;
  readonly enforcingRule: EnforcingRule;
  readonly cause: Exemption;
  /** The other side has no such rule. */
  readonly isRemoval: boolean;
}

/** Requests that break a requirement, which one side denies and the other lets past. */
export interface Gap extends Lead {
  /** Undefined if the search gave up. */
  readonly model: Model | undefined;
  readonly violations: number;
  /** Why it may not be real. */
  readonly unknownReason: string | undefined;
}

/** Searches for what `from` denies and `to` does not. Any such request needs an exemption that is new in `to`. */
export class Gaps {
  private readonly solver = new Solver();
  private readonly covered = new Map<string, boolean>();
  private readonly passes = new Map<EnforcingRule, Formula[]>();

  constructor(
    private readonly from: Requirements,
    private readonly to: Requirements,
    private readonly possible: Formula,
  ) {}

  *leads(): Generator<Lead> {
    for (const requirement of this.from.values()) {
      const counterparts = groupBy(this.enforcingRulesAfter(requirement), ({ id }) => id);
      for (const enforcingRule of requirement.enforcingRules) {
        const [counterpart] = counterparts.get(enforcingRule.id) ?? [];
        if (!counterpart)
          yield {
            requirement,
            enforcingRule,
            cause: { subject: enforcingRule.subject, holds: TRUE },
            isRemoval: true,
          };
        else
          for (const cause of this.newExemptions(enforcingRule, counterpart))
            yield { requirement, enforcingRule, cause, isRemoval: false };
      }
    }
  }

  /** Undefined is a proof that the lead lets nothing new past. */
  follow(lead: Lead): Gap | undefined {
    const counted = lead.enforcingRule.exemptions.filter(({ spare }) => spare).map(({ holds }) => holds);
    for (let violations = 1; ; violations++) {
      const goals = this.goalsOf(lead, violations);
      const found = this.solver.solve(...goals);
      if (isUnknown(found)) return { ...lead, model: undefined, violations, unknownReason: found.reason };
      if (found) {
        const likely = lead.requirement.likely && this.solver.solve(...goals, lead.requirement.likely);
        const model = likely && !isUnknown(likely) ? likely : found;
        return {
          ...lead,
          model,
          violations,
          unknownReason: lead.requirement.unknownReason ?? this.unknownReasonOf(lead, model, violations),
        };
      }
      // One violation more can only matter to a request whose violations so far were all excused.
      if (counted.length < violations || !this.solver.solve(lead.cause.holds, countOf(violations, counted)))
        return undefined;
    }
  }

  /** The same gap, for a request that also gets past whatever raised these violations. */
  avoiding(gap: Gap, violations: readonly Violation[]): Gap | undefined {
    const enforcingRules = [...this.to.values()]
      .filter(({ assumed, effect }) => !assumed && !effect)
      .flatMap((requirement) =>
        requirement.enforcingRules.filter((enforcingRule) => violations.some(enforcingRule.raises)),
      );
    const model = this.solver.solveWithin(STEPS_FOR_A_BETTER_EXAMPLE, [
      ...this.goalsOf(gap, gap.violations),
      ...enforcingRules.map((enforcingRule) => this.passing(enforcingRule, 1)),
    ]);
    return model && !isUnknown(model) ? { ...gap, model } : undefined;
  }

  private enforcingRulesAfter({ key }: Requirement): readonly EnforcingRule[] {
    return this.to.get(key)?.enforcingRules ?? [];
  }

  private goalsOf({ requirement, enforcingRule, cause }: Lead, violations: number): Formula[] {
    const spares = violations > 1 ? enforcingRule.exemptions.flatMap(({ spare }) => spare ?? []) : [];
    return [
      cause.holds,
      requirement.given,
      this.possible,
      negate(this.passing(enforcingRule, violations)),
      noneOf(...spares),
      ...this.enforcingRulesAfter(requirement).map((after) => this.passing(after, violations)),
    ];
  }

  /** The requests with so many violations that get past a rule. */
  private passing(enforcingRule: EnforcingRule, violations: number): Formula {
    const known = this.passes.get(enforcingRule) ?? [];
    this.passes.set(enforcingRule, known);
    const sets = (wanted: boolean): Formula[] =>
      enforcingRule.exemptions.filter(({ spare }) => Boolean(spare) === wanted).map(({ holds }) => holds);
    const each = (): Formula =>
      violations > 1
        ? allOf(anyOf(...sets(true)), anyOf(...enforcingRule.exemptions.flatMap(({ spare }) => spare ?? [])))
        : FALSE;
    return (known[violations] ??= anyOf(...sets(false), countOf(violations, sets(true)), each()));
  }

  private newExemptions(enforcingRule: EnforcingRule, counterpart: EnforcingRule): Exemption[] {
    if (areAlike(enforcingRule.exemptions, counterpart.exemptions)) return [];
    const direct = ({ exemptions }: EnforcingRule): Exemption[] =>
      exemptions.filter(({ isIndirect, holds }) => !isIndirect && holds !== FALSE);
    const identity = ({ holds, spare }: Exemption): string => (spare ? `+${keyOf(holds)}` : keyOf(holds));
    const had = groupBy(direct(enforcingRule), identity);
    const added = [...groupBy(direct(counterpart), identity)].flatMap(([key, alike]) => {
      const earlier = had.get(key) ?? [];
      if (earlier.length === 0) return alike;
      if (!alike[0].spare || alike.length <= earlier.length) return [];
      const strangers = alike.filter(
        ({ subject }) => !earlier.some((old) => old.subject.title === subject.title),
      );
      return strangers.length > 0 ? strangers : alike.slice(-1);
    });
    const bySubject = groupBy(
      added.length > 0 ? direct(enforcingRule).filter(({ spare }) => !spare) : [],
      ({ subject }) => subject.title,
    );
    const unmatched = enforcingRule.exemptions.filter(({ part }) => part === 'match');
    return added.filter(
      ({ subject, holds }) =>
        !this.liesWithin(
          holds,
          anyOf(...[...unmatched, ...(bySubject.get(subject.title) ?? [])].map((old) => old.holds)),
        ),
    );
  }

  /** Most edits keep an entry within its former self or outside the rule, which one small search shows for all requirements at once. */
  private liesWithin(inner: Formula, outer: Formula): boolean {
    if (outer === FALSE) return false;
    const key = `${keyOf(inner)} ${keyOf(outer)}`;
    const covered = this.covered.get(key) ?? !this.solver.solve(inner, negate(outer));
    this.covered.set(key, covered);
    return covered;
  }

  /** A statement that cannot be looked into proves nothing where only one side makes it. */
  private unknownReasonOf(lead: Lead, model: Model, violations: number): string | undefined {
    const { requirement, enforcingRule, cause, isRemoval } = lead;
    if (isRemoval && this.isRewritten(enforcingRule)) return `the body of ${enforcingRule.title} changed`;
    const before = this.passing(enforcingRule, violations);
    const after = allOf(
      ...this.enforcingRulesAfter(requirement).map((other) => this.passing(other, violations)),
    );
    const [mine, theirs] = [claimsIn(before), claimsIn(after)];
    if (mine.size + theirs.size === 0) return undefined;
    const isLone = (id: string): boolean => mine.has(id) !== theirs.has(id);
    const rests = (formula: Formula): boolean =>
      evaluate(formula, (atom) => (isLone(atom.field.id) ? undefined : model.contains(atom))) === undefined;
    const existed = enforcingRule.exemptions.some(({ subject }) => subject.title === cause.subject.title);
    const claims = rests(before) ? mine : existed && rests(after) ? theirs : [];
    const [, claim] = [...claims].find(([id]) => isLone(id)) ?? [];
    return claim && `it depends on whether ${claim}`;
  }

  private isRewritten({ id }: EnforcingRule): boolean {
    const holds = (requirement: Requirement | undefined): boolean =>
      requirement?.enforcingRules.some((enforcingRule) => enforcingRule.id === id) ?? false;
    return [...this.to.values()].some(
      (requirement) => holds(requirement) && !holds(this.from.get(requirement.key)),
    );
  }
}

/** A change leaves nearly every rule of nearly every requirement as it was. */
function areAlike(before: readonly Exemption[], after: readonly Exemption[]): boolean {
  return (
    before.length === after.length &&
    before.every(({ holds, spare, isIndirect }, index) => {
      const other = after[index] as Exemption;
      return (
        !spare === !other.spare && isIndirect === other.isIndirect && keyOf(holds) === keyOf(other.holds)
      );
    })
  );
}

function claimsIn(formula: Formula): Map<string, string> {
  return new Map(claimsOf(formula).map(({ id, claim = '' }) => [id, claim]));
}
