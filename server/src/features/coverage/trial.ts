import { coverageOfPair, type Coverage } from '../../analysis/coverage';
import { POD_OWNERS } from '../../kubernetes/requests/kinds';
import { readWorkloads } from '../../kubernetes/requests/workloads';
import type { Cluster } from '../../model/cluster';
import { uniqueBy } from '../../model/collections';
import type { Exception } from '../../model/exception';
import { apiVersionOf, describeResource } from '../../model/resource';
import { answerOf } from '../../model/truth';
import { display, Unknown } from '../../model/unknown';
import { withValue, type Path, type Value } from '../../model/value';
import type { CoverageView, Trial } from './views';

type Result = NonNullable<CoverageView['trial']>;

/** An object to try, and the container that the answer is about. */
interface Candidate {
  readonly object: Value;
  readonly container: number;
  /** Its fields come from a workload in the files, so what it violates is worth telling. */
  readonly isKnown: boolean;
}

export const TRIAL_KINDS: readonly string[] = [...POD_OWNERS.map(({ kind }) => kind), 'Service'];

const ANY_IMAGE = new Unknown('it depends on the image', 'outside', { standsFor: 'string' });
const BEST_FIRST = ['yes', 'unknown', 'no'];
const MOST_MODELS = 8;

/**
 * Would the exception cover this kind, name, namespace or image? What is left out comes from the workloads that
 * it aims at. Of the objects that fit the question, the answer is for the one that fares best.
 */
export function tryOut(
  cluster: Cluster,
  exception: Exception,
  coverages: readonly Coverage[],
  trial: Trial,
): Result | undefined {
  const { kind, name, namespace, image } = trial;
  if (!kind && !name && !namespace && !image) return undefined;
  const ofKind = coverages.filter(({ simulation }) => !kind || simulation.workload.kind === kind);
  const named = ofKind.filter(({ simulation }) => simulation.workload.name === name);
  const models = (named.length > 0 ? named : ofKind).toSorted(
    (a, b) => Number(b.matched === true) - Number(a.matched === true),
  );
  const imageOf = ({ containers }: Coverage): string =>
    containers.map(({ container }) => display(container?.image ?? '')).join();
  const variants = uniqueBy(models, (each) => `${each.simulation.workload.kind} ${imageOf(each)}`)
    .slice(0, MOST_MODELS)
    .map((coverage) => variantOf(coverage, trial));
  // A name that no workload has may be of any kind, such as that of a Pod.
  const isOpen = variants.length === 0 || (name !== undefined && named.length === 0);
  const candidates = [...variants, ...(isOpen ? madeUp(exception, coverages, trial) : [])];
  const widened = cluster.adding(candidates.map(({ object }) => object));
  const results = candidates.flatMap(
    (candidate, index) => evaluate(widened, cluster.roots.length + index, exception, candidate) ?? [],
  );
  return BEST_FIRST.flatMap((answer) => results.filter(({ covered }) => covered === answer))[0];
}

function coveredContainer({ containers }: Coverage): number {
  return Math.max(
    0,
    containers.findIndex(({ covered }) => covered === true),
  );
}

function variantOf(coverage: Coverage, trial: Trial): Candidate {
  const { node } = coverage.simulation.workload;
  const container = coveredContainer(coverage);
  const image = coverage.containers[container]?.container?.node.at('image');
  const changes: [Path | undefined, string | undefined][] = [
    [['metadata', 'name'], trial.name],
    [['metadata', 'namespace'], trial.namespace],
    [image?.path.slice(node.path.length), trial.image],
  ];
  const object = changes.reduce<Value>(
    (all, [path, text]) => (path && text ? withValue(all, path, text) : all),
    node.value ?? null,
  );
  return { object, container, isKnown: true };
}

/** One bare object of each kind, with the labels and image of a covered workload if there is one. */
function madeUp(exception: Exception, coverages: readonly Coverage[], trial: Trial): Candidate[] {
  const [footprint] = exception.footprints;
  const model = coverages.find(({ matched }) => matched === true);
  const workload = model?.simulation.workload;
  const labels = workload?.pod?.at('metadata', 'labels').value ?? {};
  const metadata = {
    name: trial.name ?? footprint?.namePrefix?.replace(/-$/, '') ?? 'example',
    namespace: trial.namespace ?? workload?.namespace ?? footprint?.namespace ?? 'default',
    labels,
  };
  const image = trial.image ?? model?.containers[coveredContainer(model)]?.container?.image ?? ANY_IMAGE;
  const pod = { metadata: { labels }, spec: { containers: [{ name: 'main', image }] } };
  const objects = [
    ...POD_OWNERS.map((owner) => ({
      kind: owner.kind,
      object: withValue(withValue({}, owner.podPath, pod), ['apiVersion'], apiVersionOf(owner)),
    })),
    { kind: 'Service', object: { apiVersion: 'v1', spec: {} } },
  ];
  return objects
    .filter(({ kind }) => !trial.kind || kind === trial.kind)
    .map(({ kind, object }) => ({
      object: withValue(withValue(object, ['kind'], kind), ['metadata'], metadata),
      container: 0,
      isKnown: false,
    }));
}

function evaluate(
  cluster: Cluster,
  root: number,
  exception: Exception,
  candidate: Candidate,
): Result | undefined {
  const [workload] = cluster.roots[root]?.read(readWorkloads) ?? [];
  if (!workload) return undefined;
  const { containers, matched, exceptionMatches } = coverageOfPair(cluster, exception, workload);
  const part = containers[candidate.container];
  if (!part) return undefined;
  const image = part.container?.image;
  const reach = exceptionMatches.findLast(({ match }) => match.relevant)?.match.containers[
    candidate.container
  ];
  const isAboutMatch = matched !== true && part.covered === matched;
  const reason =
    candidate.isKnown || isAboutMatch ? part.reason : (reach?.reason ?? 'The exception matches it.');
  const isImageSaid =
    image === undefined || image === ANY_IMAGE || reason.includes(`Image ${display(image)} `);
  const running = isImageSaid ? '' : ` running ${display(image)}`;
  return { covered: answerOf(part.covered), text: `${describeResource(workload)}${running}: ${reason}` };
}
