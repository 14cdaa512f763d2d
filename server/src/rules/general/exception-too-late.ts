import { coverageOfException, coverageOfPair, type Coverage } from '../../analysis/coverage';
import { laterThan } from '../../analysis/as-deployed';
import { latenessOf, type Lateness } from '../../analysis/lateness';
import { simulate, type Admission } from '../../analysis/simulate';
import { ARGO_HOOK, ARGO_WAVE, EARLY, HELM_HOOK, HELM_WEIGHT, turnOf } from '../../kubernetes/install-order';
import { readWorkloads } from '../../kubernetes/requests/workloads';
import type { Cluster } from '../../model/cluster';
import { unique } from '../../model/collections';
import type { Violation } from '../../model/decision';
import type { Exception } from '../../model/exception';
import type { Fix } from '../../model/finding';
import { assumedDoc } from '../../model/document';
import { Node } from '../../model/node';
import { describeResource } from '../../model/resource';
import { lineageOf, type Unit } from '../../model/unit';
import type { Workload } from '../../model/workload';
import { engineOf, isPolicyPresent, readExceptions } from '../../plugin/engines';
import { causesIn } from '../causes';
import type { Report, Rule } from '../rule';

interface Late {
  readonly exception: Exception;
  readonly workload: Workload;
  readonly lateness: Lateness;
  /** What suffers meanwhile: the workload, or its Pods. */
  readonly denied: string;
  readonly verb: 'denies' | 'mutates';
  /** The policy is really there, and in force by then. */
  readonly isCertain: boolean;
}

export const exceptionTooLate: Rule = {
  id: 'exception-too-late',
  severity: 'warning',
  summary: 'An exception is installed after the workload that needs it',
  *check({ deployed, cluster }) {
    for (const exception of deployed(readExceptions)) {
      const late = cluster.deriveFor(lateFor, exception);
      if (!late) continue;
      const { unit } = exception.node.doc;
      // One hook is the cure for all of a chart's exceptions, so the first stands for them.
      const alike =
        late.lateness.by === 'kinds'
          ? cluster
              .collect(readExceptions)
              .filter(
                (other) =>
                  other.node.doc.unit === unit && cluster.deriveFor(lateFor, other)?.lateness.by === 'kinds',
              )
          : [exception];
      if (alike[0] === exception) yield report(late, alike);
    }
  },
};

function objectOf(node: Node): Node {
  return node.at('kind').isSet || !node.parent ? node : objectOf(node.parent);
}

function unitsOf({ roots }: Cluster): Unit[] {
  return unique(unique(roots.map(({ doc }) => doc.unit)).flatMap(lineageOf));
}

function lateFor(cluster: Cluster, exception: Exception): Late | undefined {
  // The API server reads its own exemptions before any of this is installed.
  if (!exception.node.doc.unit || exception.form === 'psa') return undefined;
  const found = coverageOfException(cluster, exception).flatMap(
    (coverage) => lateOn(cluster, coverage) ?? [],
  );
  return found.find(({ lateness }) => lateness.by !== 'kinds' && lateness.by !== 'dry-run') ?? found[0];
}

function lateOn(cluster: Cluster, coverage: Coverage): Late | undefined {
  const {
    exception,
    simulation: { workload },
  } = coverage;
  const {
    waived,
    simulation: { admissions },
  } = inTime(cluster, coverage);
  const sparesMutation = admissions[0]?.trace.some(
    ({ gate, source }) => gate === 'exception' && source && exception.node.contains(source),
  );
  if (sparesMutation !== true && !waived.some(({ waivedBy }) => waivedBy.length === 1)) return undefined;
  const lateness = latenessOf(objectOf(exception.node), workload.node, cluster.derive(unitsOf));
  if (!lateness) return undefined;
  // A policy that arrives with the workload is not in force yet.
  const isInForce = (source: Node | undefined): boolean =>
    !(source?.doc.unit && [workload.node.doc.unit, exception.node.doc.unit].includes(source.doc.unit));
  const isLifted = ({ status, policy, source }: Violation): boolean =>
    status === 'blocked' && waived.some((each) => each.policy === policy) && isInForce(source);
  const early = simulate(cluster.deriveFor(without, exception), workload).admissions;
  const admission = early.find(({ violations }) => violations.some(isLifted));
  if (!admission) {
    const mutationsIn = (each: Admission | undefined): number =>
      each?.trace.filter(({ gate, source, path }) => gate === 'mutation' && path && isInForce(source))
        .length ?? 0;
    const isMutated = mutationsIn(early[0]) > mutationsIn(admissions[0]);
    return isMutated
      ? {
          exception,
          workload,
          lateness,
          denied: describeResource(workload),
          verb: 'mutates',
          isCertain: lateness.by !== 'dry-run',
        }
      : undefined;
  }
  const isPresent = admission.violations.some((each) => isLifted(each) && isPolicyPresent(each, cluster));
  const { owner, kind } = admission.request;
  // Within one step, a controller simply tries its Pods again.
  if ((lateness.by === 'kinds' || lateness.by === 'dry-run') && (owner || !isPresent)) return undefined;
  const denied = owner ? `the ${kind}s of ${describeResource(workload)}` : describeResource(workload);
  // On a new cluster, Flux may be done before a policy that it does not wait for arrives.
  const isAwaited = ({ source }: Violation): boolean =>
    source !== undefined && latenessOf(workload.node, source, cluster.derive(unitsOf))?.by === 'dependency';
  const isCertain =
    isPresent && (lateness.by !== 'dry-run' || admission.violations.filter(isLifted).some(isAwaited));
  return { exception, workload, lateness, denied, verb: 'denies', isCertain };
}

/** A verdict leaves out what its release sends later. This is the coverage if the exception came first. */
function inTime(cluster: Cluster, coverage: Coverage): Coverage {
  const {
    exception,
    simulation: { workload },
  } = coverage;
  if (!laterThan(cluster, workload).has(objectOf(exception.node))) return coverage;
  const [loose] = Node.root(assumedDoc(workload.node.value ?? null, 'trial')).read(readWorkloads);
  return loose ? coverageOfPair(cluster, exception, loose) : coverage;
}

function without(cluster: Cluster, { node }: Exception): Cluster {
  return cluster.replacing(node, undefined);
}

function report(late: Late, alike: readonly Exception[]): Report {
  const { exception, workload, lateness, denied, verb, isCertain } = late;
  const object = objectOf(exception.node);
  const { cause, advice, at = object.at('metadata', 'name'), fixes } = explain(lateness, alike);
  return {
    at: at.file === object.file ? at : object.at('metadata', 'name'),
    explains: causesIn(exception, 'in-force'),
    severity: isCertain ? undefined : 'info',
    message: `${cause}, so on a first install ${engineOf(exception).title} ${verb} ${denied}, which ${denied.startsWith('the ') ? 'need' : 'needs'} it. ${advice}`,
    related: [
      { at: workload.node.at('metadata', 'name'), message: 'The workload' },
      ...alike.slice(1).map(({ node }) => ({
        at: objectOf(node).at('metadata', 'name'),
        message: 'This exception is late too',
      })),
    ],
    fixes,
  };
}

function annotating(
  title: string,
  objects: readonly Node[],
  annotations: Readonly<Record<string, string>>,
): Fix[] {
  const edits = objects.flatMap((object) =>
    Object.entries(annotations).map(([key, value]) => ({
      op: 'set' as const,
      at: object.at('metadata', 'annotations', key),
      value,
    })),
  );
  return [{ title, safe: false, edits }];
}

function explain(
  lateness: Lateness,
  alike: readonly Exception[],
): { cause: string; advice: string; at?: Node; fixes?: Fix[] } {
  const hooked = { [HELM_HOOK]: 'pre-install,pre-upgrade' };
  switch (lateness.by) {
    case 'kinds':
      return {
        cause: 'Helm creates workloads before custom resources such as this exception',
        advice:
          'Make the exception a pre-install and pre-upgrade hook, or install it earlier by other means.',
        fixes: annotating(
          'Make it a pre-install hook',
          unique(alike.map(({ node }) => objectOf(node))),
          hooked,
        ),
      };
    case 'dry-run':
      return {
        cause: 'Flux tries all objects of a Kustomization before it applies this exception',
        advice: 'Apply the exception first, in a commit of its own or from a Kustomization under dependsOn.',
      };
    case 'deletion':
      return {
        cause: 'Helm deletes this exception as soon as its hook has succeeded',
        advice: 'Use before-hook-creation alone.',
        at: lateness.at,
        fixes: [
          {
            title: 'Keep the hook',
            safe: false,
            edits: [{ op: 'set', at: lateness.at, value: 'before-hook-creation' }],
          },
        ],
      };
    case 'dependency': {
      const { late, early } = lateness;
      const isZarf = late.source === 'zarf';
      return {
        cause: `This exception comes with ${late.title}, which ${isZarf ? 'Zarf installs after' : 'waits for'} ${early.title}`,
        advice: isZarf
          ? 'Move the exception to an earlier component.'
          : 'Deploy the exception with something that the workload depends on.',
      };
    }
    default: {
      const { installer, late, early, by } = lateness;
      const slot = turnOf(early);
      const earlier = String((slot?.wave ?? 0) - 1);
      const phase = slot?.phase === EARLY || installer === 'helm';
      const annotations =
        installer === 'helm'
          ? { ...hooked, ...(slot?.phase === EARLY && { [HELM_WEIGHT]: earlier }) }
          : { ...(phase && { [ARGO_HOOK]: 'PreSync' }), [ARGO_WAVE]: earlier };
      const canAnnotate = by === 'wave' || phase;
      return {
        cause: `${installer === 'helm' ? 'Helm' : 'Argo CD'} applies this exception in a later ${by === 'wave' ? 'sync wave' : 'step'} than the workload${by === 'hook' ? ', by their hooks' : ''}`,
        advice: canAnnotate
          ? `Give ${late.at('kind').string ?? 'it'} ${late.at('metadata', 'name').string ?? ''} ${Object.entries(
              annotations,
            )
              .map(([key, value]) => `${key}: "${value}"`)
              .join(' and ')}.`
          : 'Remove its hook.',
        fixes: canAnnotate ? annotating('Install it earlier', [late], annotations) : [],
      };
    }
  }
}
