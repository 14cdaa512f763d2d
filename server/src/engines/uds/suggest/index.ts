import type { Job } from '../../../analysis/suggest/draft';
import type { Need } from '../../../analysis/suggest/need';
import { joined } from '../../../analysis/suggest/patterns';
import { shortfallOf } from '../../../analysis/suggest/shortfall';
import type { Change } from '../../../analysis/suggest/variant';
import { additionsTo, type Addition, type ExceptionWriter } from '../../../analysis/suggest/writer';
import { listOf } from '../../../model/wording';
import { Regex } from '../../../expr/regex/regex';
import type { Cluster } from '../../../model/cluster';
import { unique } from '../../../model/collections';
import type { Exception } from '../../../model/exception';
import { display } from '../../../model/unknown';
import type { Value } from '../../../model/value';
import { EXEMPTION_NAMESPACE, isEntry, type Entry } from '../read/exemptions';
import { findName } from '../read/patterns';
import { isPolicy } from '../read/policies';
import { answerUdsDenials, readUdsDenials } from './denial';
import { udsDrafts, udsEntryFor, udsPatternFor, udsPoliciesOf } from './draft';

export const udsWriter: ExceptionWriter = {
  home: () => EXEMPTION_NAMESPACE,
  remedy: (needs, cluster) =>
    shortfallOf(needs, cluster, ({ name }) => `Exemption ${display(name)}`) ?? {
      text: `An Exemption for ${listOf(unique(needs.map(({ violation }) => violation.policy)), 'and', 3)} would lift it.`,
    },
  drafts: (needs, job) => udsDrafts(udsPoliciesOf(needs), job),
  whyUnwaivable: ({ violation }) => (isPolicy(violation.policy) ? undefined : 'No Exemption can waive that.'),
  additions: ({ exception, matched }, needs, job) =>
    isEntry(exception) ? additionsFor(exception, matched === true, needs, job) : [],
  narrowerFields: (exception, needs, cluster) =>
    isEntry(exception) ? narrowerFields(exception, needs, cluster) : [],
  notes: (exception) => ({ effects: udsNotes(exception) }),
  readDenials: readUdsDenials,
  answerDenials: answerUdsDenials,
};

function additionsFor({ node }: Entry, matches: boolean, needs: readonly Need[], job: Job): Addition[] {
  const policies = udsPoliciesOf(needs);
  if (matches) return additionsTo(node.at('policies'), policies);
  return node.parent ? additionsTo(node.parent, [udsEntryFor(policies, job)]) : [];
}

/** What an image needs of these at run time is in no manifest. */
const UDS_DEFAULTS: readonly Value[] = ['RequireNonRootUser', 'DropAllCapabilities'];

function narrowerFields(
  { node, matcher, policies }: Entry,
  needs: readonly Need[],
  { settings }: Cluster,
): Change[] {
  const needed: readonly Value[] = [...udsPoliciesOf(needs), ...UDS_DEFAULTS];
  const pattern = joined(unique(needs.map(({ request }) => udsPatternFor(request.workload, settings))), '|');
  const isNarrower =
    typeof pattern === 'string' &&
    matcher instanceof Regex &&
    findName([new Regex(pattern)], [matcher]) === undefined;
  return [
    { at: node.at('policies'), value: unique(policies.filter((policy) => needed.includes(policy))) },
    ...(isNarrower ? [{ at: node.at('matcher', 'name'), value: pattern }] : []),
  ];
}

const UNMUTATED: Readonly<Record<string, string>> = {
  DisallowPrivileged: 'setting allowPrivilegeEscalation: false on its other containers',
  RequireNonRootUser: "giving it user 1000, so each container runs as its image's user",
  DropAllCapabilities: 'dropping the capabilities of its containers',
};

function udsNotes(exception: Exception): string[] {
  if (!isEntry(exception)) return [];
  const stops = exception.policies.flatMap((policy) => UNMUTATED[display(policy)] ?? []);
  return stops.length > 0 ? [`UDS Core also stops ${stops.join('; and ')}.`] : [];
}
