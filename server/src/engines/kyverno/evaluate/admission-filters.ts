import { compileCel, runProgram, type Program } from '../../../expr/cel/program';
import type { Cluster } from '../../../model/cluster';
import type { TraceStep } from '../../../model/decision';
import { perKey, perObject } from '../../../model/memo';
import { and, not, some, type Truth } from '../../../model/truth';
import { display, isUnknown, Unknown, type Text } from '../../../model/unknown';
import type { Request } from '../../../model/workload';
import { matches } from '../../../scope/matches';
import { declarationsOf } from '../read/cel/environment';
import { installationOf } from '../read/installation';
import type { Bypass } from '../read/installation/bypass';
import { resourceFilterScope, selectorTermScope } from '../read/installation/filter-scopes';
import type { Filter } from '../read/installation/filters';
import { matchesUserInfo, USER_INFO_KEYS } from '../read/installation/users';
import { matchesKind } from '../read/kinds';
import { kyvernoBindings } from './cel/bindings';

/** Whether a request gets as far as Kyverno's policies, and if not, what stops it. */
interface Passage {
  readonly evaluated: Truth;
  readonly trace: readonly TraceStep[];
  /** When it is certainly not checked. */
  readonly stoppedBy?: Bypass<unknown>;
}

interface AdmissionFilter {
  readonly stops: Truth;
  readonly gate: TraceStep['gate'];
  readonly entry: Bypass<unknown>;
  /** What the entry does to the request, as a clause. */
  readonly effect: string;
}

const OPEN: Passage = { evaluated: true, trace: [] };
const HEADINGS: Partial<Record<TraceStep['gate'], string>> = {
  webhook: 'Never sent',
  sender: 'Excluded user',
  filter: 'Ignored',
};
const FAILING_CONDITION = new Unknown(
  "one of the webhooks' matchConditions fails on this request",
  'unsupported',
);

/** ClusterPolicy and Policy lie behind one more gate than the CEL kinds: the webhooks' `matchConditions`. */
export function admissionFilters(
  request: Request,
  cluster: Cluster,
  family: 'legacy' | 'cel' = 'cel',
): Passage {
  if (cluster.settings.asWritten) return OPEN;
  const [before, after] = cluster.deriveFor(sharedFilters, request);
  const all = [before, family === 'legacy' ? conditionFilters(request, cluster) : [], after];
  let passage = OPEN;
  for (const { stops, gate, entry, effect } of all.flat()) {
    // A templated namespace or an unnamed user is taken not to be one of the system's.
    if (stops !== true && entry.isDefault) continue;
    const evaluated = not(and(stops, entry.unknownReason ?? true));
    const step = (text: string): TraceStep => ({ engine: 'kyverno', gate, source: entry.source, text });
    if (evaluated === false)
      return { evaluated, trace: [step(`${HEADINGS[gate]}: ${effect}.`)], stoppedBy: entry };
    if (!isUnknown(evaluated)) continue;
    const maybe = step(
      `Perhaps ${HEADINGS[gate]?.toLowerCase()}, because of ${entry.text}: ${evaluated.reason}.`,
    );
    passage = { evaluated: and(passage.evaluated, evaluated), trace: [...passage.trace, maybe] };
  }
  return passage;
}

/** Those before the webhooks' `matchConditions`, and those after. Each request is asked about several times. */
function sharedFilters(cluster: Cluster, request: Request): [AdmissionFilter[], AdmissionFilter[]] {
  const mayStop = (found: AdmissionFilter[]): AdmissionFilter[] =>
    found.filter(({ stops }) => stops !== false);
  return [
    mayStop(selectorFilters(request, cluster)),
    mayStop([...userFilters(request, cluster), ...resourceFilterTests(request, cluster)]),
  ];
}

function selectorFilters(request: Request, cluster: Cluster): AdmissionFilter[] {
  const namespace = request.kind === 'Namespace' ? request.name : request.namespace;
  return installationOf(cluster).selectorTerms.flatMap((entry): AdmissionFilter[] => {
    const stops = not(matches(selectorTermScope(entry.value), request, cluster));
    if (stops === false) return [];
    const subject =
      entry.value.of === 'object' ? `this ${request.kind}` : `namespace ${display(namespace ?? '')}`;
    const effect = `the webhooks setting has ${entry.text}, which leaves out ${subject}, so the API server never asks Kyverno`;
    return [{ stops, gate: 'webhook', entry, effect }];
  });
}

function conditionFilters(request: Request, cluster: Cluster): AdmissionFilter[] {
  return installationOf(cluster).matchConditions.flatMap((entry): AdmissionFilter[] => {
    const result = runProgram(
      cluster.deriveFor(compileCondition, entry.value),
      kyvernoBindings(request, cluster),
    );
    if (result === true) return [];
    const stops = result === false || (isUnknown(result) ? result.opaque : FAILING_CONDITION);
    const effect = `the webhooks' matchConditions have ${entry.text}, which is false, so no ClusterPolicy or Policy is asked`;
    return [{ stops, gate: 'webhook', entry, effect }];
  });
}

function compileCondition(_: Cluster, expression: Text): Program {
  return compileCel(expression, declarationsOf('legacy'));
}

function userFilters({ userInfo }: Request, cluster: Cluster): AdmissionFilter[] {
  if (userInfo === undefined) return [];
  const { users } = installationOf(cluster);
  const forced = some(
    users,
    ({ value, unknownReason }) =>
      value.forced && and(matchesUserInfo(value, userInfo, cluster), unknownReason ?? true),
  );
  return users.flatMap((entry): AdmissionFilter[] => {
    const stops = !entry.value.forced && and(matchesUserInfo(entry.value, userInfo, cluster), not(forced));
    if (stops === false) return [];
    const who = isUnknown(userInfo) ? 'every user' : userInfo.username;
    const effect = `Kyverno's ${USER_INFO_KEYS[entry.value.by]} lists ${entry.text}, which covers ${who}`;
    return [{ stops, gate: 'sender', entry, effect }];
  });
}

function resourceFilterTests(request: Request, cluster: Cluster): AdmissionFilter[] {
  const { group, version, kind } = request;
  return filtersForType(installationOf(cluster).resourceFilters)(`${group} ${version} ${kind}`).flatMap(
    (entry): AdmissionFilter[] => {
      const stops = matches(resourceFilterScope(entry.value), request, cluster);
      if (stops === false) return [];
      return [
        {
          stops,
          gate: 'filter',
          entry,
          effect: `resourceFilters holds ${entry.text}, so Kyverno ignores this ${kind}`,
        },
      ];
    },
  );
}

const filtersForType = perObject((filters: readonly Filter[]) =>
  perKey((type) => {
    const [group = '', version = '', kind = ''] = type.split(' ');
    return filters.filter(({ value }) => matchesKind(value[0], { group, version, kind }) !== false);
  }),
);

/** Whether the API server would call Kyverno's webhooks for the request. */
export function passesWebhookSelectors(request: Request, cluster: Cluster): Truth {
  return not(
    some(selectorFilters(request, cluster), ({ stops, entry }) =>
      stops !== true && entry.isDefault ? false : and(stops, entry.unknownReason ?? true),
    ),
  );
}
