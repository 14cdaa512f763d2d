import { descendants, pathOf, type Expr } from '../../../expr/cel/ast';
import { isError } from '../../../expr/cel/values';
import type { Cluster } from '../../../model/cluster';
import { uniqueBy } from '../../../model/collections';
import { assumedDoc } from '../../../model/document';
import { Node } from '../../../model/node';
import { apiVersionOf } from '../../../model/resource';
import { concat, Unknown, type Text } from '../../../model/unknown';
import { withValue, type ValueMap } from '../../../model/value';
import type { Request } from '../../../model/workload';
import { ExceptionIndex } from '../../footprints';
import { firstRequest } from '../../requests/chain';
import { podOwner } from '../../requests/kinds';
import { readWorkloads } from '../../requests/workloads';
import type { Expression } from './body';
import { applicability } from './constraints';
import { isBroken, readCelExceptions, whyNotInForce, type CelException } from './exceptions';
import { ignoresErrors, testConditions } from './meetings';
import { policiesOf } from './policies';
import { limitsOn, type Alternative, type ScopeField } from './scope';
import { allHold } from './validations';

const ANYTHING = new Unknown('it stands for any object');

function exampleOf(alternative: Alternative, field: ScopeField): Text | undefined {
  const [limit] = limitsOn(alternative, field);
  const value = limit?.values[0];
  return value === undefined || limit?.test !== 'startsWith' ? value : concat(value, 'example');
}

/** A plain object of this kind, with a name and namespace that the alternative allows. */
function probe(
  alternative: Alternative,
  kind: string,
  labels: ValueMap | undefined,
  cluster: Cluster,
): Request[] {
  const owner = podOwner(kind);
  const metadata = {
    name: exampleOf(alternative, 'name') ?? 'example',
    namespace: exampleOf(alternative, 'namespace') ?? 'default',
    ...(labels ? { labels, annotations: labels } : {}),
  };
  const bare = { apiVersion: owner ? apiVersionOf(owner) : 'v1', kind, metadata };
  const object = withValue(
    bare,
    [...(owner?.podPath ?? []), 'spec'],
    owner ? { containers: [{ name: 'app', image: 'example.com/app:1' }] } : ANYTHING,
  );
  return readWorkloads(Node.root(assumedDoc(object, 'example'))).map((workload) =>
    firstRequest(workload, cluster.settings),
  );
}

function kindIn(alternative: Alternative): string {
  const kind = exampleOf(alternative, 'kind');
  return typeof kind === 'string' ? kind : 'Pod';
}

/** A condition that reads a field which an ordinary object in the exception's scope lacks. */
export interface Fault {
  readonly condition: Expression;
  /** The whole path whose reading fails. */
  readonly expr: Expr;
  readonly request: Request;
  /** The field is one that a Pod has and its controller has not. */
  readonly isPodShaped: boolean;
  /** False where the error is ignored, meets only the named object, or may meet no policy. */
  readonly isHarmful: boolean;
}

/** Read it through `cluster.deriveFor`. */
export function faultsOf(cluster: Cluster, exception: CelException): Fault[] {
  if (exception.conditions.some(isBroken)) return [];
  const policies = exception.refs.flatMap((ref) => policiesOf(ref, cluster));
  const faults = exception.scope.slice(0, 8).flatMap((alternative) => {
    const requests = [
      ...probe(alternative, kindIn(alternative), undefined, cluster),
      ...probe(alternative, kindIn(alternative), { 'example.com/other': 'yes' }, cluster),
      ...probe(alternative, 'Deployment', undefined, cluster),
    ];
    return requests.flatMap((request) => {
      const judging = policies.filter((policy) => applicability(policy, request, cluster).applies === true);
      const results = testConditions(exception, request, cluster, true);
      if (results.includes(false) || (policies.length > 0 && judging.length === 0)) return [];
      return exception.conditions.flatMap((condition, at): Fault[] => {
        const result = results[at];
        const expr =
          isError(result) && result.message.startsWith('no such key')
            ? pathAround(condition, result.span?.start)
            : undefined;
        const path = (expr && pathOf(expr)?.join('.')) ?? '';
        const isPodShaped =
          request.kind !== 'Pod' &&
          /^object\.spec\.(\w*[cC]ontainers|volumes|host[A-Z]\w+|securityContext|serviceAccountName|node[A-Z]\w+)\b/.test(
            path,
          );
        const isMetadata = /^(object|namespaceObject)\.metadata\./.test(path);
        if (!expr || !(isPodShaped || isMetadata || (judging.length > 0 && path.startsWith('object.spec.'))))
          return [];
        const isFatal = judging.length > 0 ? !judging.every(ignoresErrors) : isMetadata;
        return [
          {
            condition,
            expr,
            request,
            isPodShaped,
            isHarmful: isFatal && (isPodShaped || limitsOn(alternative, 'name').length === 0),
          },
        ];
      });
    });
  });
  return uniqueBy(faults, ({ condition }) => condition);
}

function pathAround({ program: { ast } }: Expression, start: number | undefined): Expr | undefined {
  return ast && descendants(ast).find((expr) => expr.start === start && pathOf(expr) !== undefined);
}

function fullExceptions(cluster: Cluster): ExceptionIndex<CelException> {
  const all = cluster.collect(readCelExceptions);
  return new ExceptionIndex(
    all.filter((exception) => exception.isFull === true && !cluster.deriveFor(whyNotInForce, exception)),
  );
}

/** A full exception for one of the same policies, with an object that both match. */
export function overlappingFull(
  cluster: Cluster,
  partial: CelException,
): { full: CelException; request: Request } | undefined {
  if (partial.isFull !== false || whyNotInForce(cluster, partial)) return undefined;
  const index = cluster.derive(fullExceptions);
  const near = partial.footprints.flatMap(({ namespace, namePrefix = '' }) =>
    index.candidates(namespace, concat(namePrefix, ANYTHING)),
  );
  for (const full of new Set(near)) {
    if (
      !full.refs.some((ref) => partial.refs.some(({ name, kind }) => name === ref.name && kind === ref.kind))
    )
      continue;
    const request = partial.scope
      .slice(0, 4)
      .flatMap((own) =>
        full.scope.slice(0, 4).flatMap((other) => [
          [...own, ...other],
          [...other, ...own],
        ]),
      )
      .flatMap((both) => probe(both, kindIn(both), labelsIn(both), cluster))
      .find((example) =>
        [partial, full].every((exception) => allHold(testConditions(exception, example, cluster)) === true),
      );
    if (request) return { full, request };
  }
  return undefined;
}

function labelsIn(alternative: Alternative): ValueMap {
  const limits = [...limitsOn(alternative, 'label'), ...limitsOn(alternative, 'annotation')];
  return Object.fromEntries(limits.map(({ key = '', values: [value = ''] }) => [key, value]));
}
