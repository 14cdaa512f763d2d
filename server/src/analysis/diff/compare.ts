import { requirementsOf, possibleRequests } from '../requirements';
import type { Subject } from '../requirements/requirement';
import { fingerprint } from '../../scope/formula/texts';
import { findNamespace } from '../../kubernetes/requests/namespaces';
import { describeResource, type Resource } from '../../model/resource';
import { get, sameValue } from '../../model/value';
import type { Cluster } from '../../model/cluster';
import { unique } from '../../model/collections';
import { perObject } from '../../model/memo';
import type { Node } from '../../model/node';
import { concealedValueOf } from '../../model/secret';
import { listOf } from '../../model/wording';
import type { Change, Example, Movement } from './change';
import { nearChanges } from './changed-exceptions';
import { Gaps, type Requirements, type Gap, type Lead } from './gaps';
import { Trials } from './trials';

/** How many gaps of one subject are simulated in search of an example that no other rule denies. */
const MOST_TRIALS = 8;

/** What one subject lets past on one side only. */
interface Reach {
  readonly node: Node | undefined;
  readonly certain: Map<string, Gap>;
  readonly unknownReasons: Set<string>;
  example: Example | undefined;
  trials: number;
}

/** The changes between two clusters that `aligned` has made comparable. */
export function compareClusters(
  earlierSide: Cluster,
  laterSide: Cluster,
  sharers: number,
): { changes: Change[]; assumptions: string[] } {
  const [before, after] = nearChanges(earlierSide, laterSide);
  const [old, now] = [
    requirementsOf({ cluster: before, other: after, isEarlier: true }),
    requirementsOf({ cluster: after, other: before }),
  ];
  const possible = possibleRequests(before, after);
  const [opened, closed] = [
    reachesOf(before, after, new Gaps(old, now, possible), sharers),
    reachesOf(after, before, new Gaps(now, old, possible), sharers),
  ];
  const [had, has] = [subjectsOf(old), subjectsOf(now)];
  const objections = new Map(
    allSubjects(now).map(({ title, objection }) => [title, objection === undefined ? [] : [objection]]),
  );
  const edited = [...has.keys(), ...had.keys()].filter(
    (title) => contentOf(had.get(title)) !== contentOf(has.get(title)),
  );
  const changes = unique([...opened.keys(), ...closed.keys(), ...edited]).map((subject): Change => {
    const [opens, closes] = [opened.get(subject), closed.get(subject)];
    const [earlier, later] = [had.get(subject), has.get(subject)];
    const event = earlier && later ? undefined : later ? 'is new' : earlier && 'is gone';
    const namespace = relabelledNamespace(opens?.example, before, after);
    const relabelled =
      namespace && later && !edited.includes(subject) && describeResource(namespace) !== subject
        ? namespace
        : undefined;
    const cause = relabelled ? [`The labels of ${describeResource(relabelled)} changed.`] : [];
    return {
      subject,
      opens: movementOf(opens),
      closes: movementOf(closes),
      summary: [summaryOf(subject, event, opens, closes), ...cause, ...(objections.get(subject) ?? [])].join(
        ' ',
      ),
      node: relabelled?.node ?? later?.find((node) => node === opens?.node) ?? later?.[0] ?? earlier?.[0],
      example: opens?.example,
      lifted: [...(opens?.certain.keys() ?? [])],
      clusters: [],
    };
  });
  const gaps = [...opened.values(), ...closed.values()].flatMap(({ certain }) => [...certain.values()]);
  return { changes, assumptions: unique(gaps.flatMap(({ requirement }) => requirement.assumed?.text ?? [])) };
}

/** A selector that stays as it is lets more past when a Namespace gets other labels. */
function relabelledNamespace(
  example: Example | undefined,
  before: Cluster,
  after: Cluster,
): Resource | undefined {
  const name = get(example?.object, 'metadata', 'namespace');
  if (typeof name !== 'string') return undefined;
  const [old, now] = [before, after].map((side) => findNamespace(side, name));
  const [had, has] = [old, now].map((namespace) => namespace?.node.at('metadata', 'labels').value);
  return old && !sameValue(had, has) ? now : undefined;
}

function reachesOf(from: Cluster, to: Cluster, gaps: Gaps, sharers: number): Map<string, Reach> {
  const trials = new Trials(from, to, gaps, sharers);
  const reaches = new Map<string, Reach>();
  for (const lead of gaps.leads()) {
    const { title, node } = lead.cause.subject;
    const reach = reaches.get(title) ?? {
      node,
      certain: new Map(),
      unknownReasons: new Set(),
      example: undefined,
      trials: 0,
    };
    const wantsExample = !reach.example?.verified && reach.trials < (trials.isThorough ? MOST_TRIALS : 1);
    const gap = wantsExample || !reach.certain.has(titleOf(lead)) ? gaps.follow(lead) : undefined;
    if (!gap) continue;
    reaches.set(title, reach);
    const isTried = gap.unknownReason
      ? reach.trials < (trials.isThorough ? MOST_TRIALS * 2 : 2)
      : wantsExample || !reach.example;
    const example = gap.model && isTried ? trials.exampleOf(gap, gap.model) : undefined;
    reach.trials++;
    if (gap.unknownReason && !example?.verified) reach.unknownReasons.add(gap.unknownReason);
    else {
      reach.certain.set(titleOf(lead), gap);
      if (worthOf(example) > worthOf(reach.example)) reach.example = example;
    }
  }
  return reaches;
}

function titleOf({ enforcingRule, cause }: Lead): string {
  return cause.lifts ? `${cause.lifts} in ${enforcingRule.title}` : enforcingRule.title;
}

function worthOf(example: Example | undefined): number {
  if (!example) return 0;
  return example.verified ? 4 : example.stillDeniedBy.length > 0 ? 3 : example.effect ? 1 : 2;
}

function movementOf(reach: Reach | undefined): Movement {
  return !reach ? 'no' : reach.certain.size > 0 ? 'yes' : 'maybe';
}

const allSubjects = perObject((requirements: Requirements): Subject[] => {
  const subjects = new Set<Subject>();
  for (const { subject, exemptions } of [...requirements.values()].flatMap((each) => each.enforcingRules)) {
    subjects.add(subject);
    for (const exemption of exemptions) subjects.add(exemption.subject);
  }
  return [...subjects];
});

/** The places of each subject that is written in a file. */
function subjectsOf(requirements: Requirements): Map<string, Node[]> {
  const places = new Map<string, Node[]>();
  for (const { title, node } of allSubjects(requirements)) {
    if (node && node.doc.origin !== 'assumed')
      places.set(title, unique([...(places.get(title) ?? []), node]));
  }
  return places;
}

/** An object's metadata and status say nothing of what it admits. */
function contentOf(nodes: readonly Node[] = []): string {
  return unique(nodes.map((node) => fingerprint(concealedValueOf(node), ['metadata', 'status']))).join();
}

function summaryOf(
  subject: string,
  event: string | undefined,
  opens: Reach | undefined,
  closes: Reach | undefined,
): string {
  const clause = (reach: Reach | undefined, amount: 'more' | 'less'): string[] => {
    if (!reach) return [];
    if (reach.certain.size === 0) return [`may let ${amount} in: ${unknownReasonOf(reach)}`];
    const rules = [...reach.certain].flatMap(([title, gap]) => (isMentioned(gap, reach) ? [] : title));
    const instance =
      amount === 'less' && reach.example
        ? `, such as ${reach.example.request.replace(/^An? /, (article) => article.toLowerCase())}`
        : '';
    const parts = unique([...reach.certain.values()].flatMap(({ cause }) => cause.part ?? []));
    return [
      `lets ${amount} past ${listOf(rules, 'and', 3)}${parts.length > 0 ? `, through its ${listOf(parts)}` : ''}${instance}`,
    ];
  };
  const unknownReason = unknownReasonOf(opens);
  const effects =
    unknownReason !== undefined && unknownReason === unknownReasonOf(closes)
      ? [`may let more or less in: ${unknownReason}`]
      : [...clause(opens, 'more'), ...clause(closes, 'less')];
  if (effects.length === 0) return `${subject} ${event ?? 'changed'}, but the same requests are admitted.`;
  return `${subject} ${event ? `${event}, which` : 'now'} ${effects.join(', and ')}.`;
}

/** Why it is unknown, if nothing of it is certain. */
function unknownReasonOf(reach: Reach | undefined): string | undefined {
  return reach?.certain.size === 0 ? [...reach.unknownReasons][0] : undefined;
}

/** A generated rule and a policy's defaults need no mention beside what they belong to. */
function isMentioned({ enforcingRule: { variantOf = [] }, cause }: Gap, { certain }: Reach): boolean {
  return variantOf.some((title) => certain.has(cause.lifts ? `${cause.lifts} in ${title}` : title));
}
