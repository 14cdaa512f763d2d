import {
  coverageOfException,
  coverageOfPair,
  coverageOfWorkload,
  type Coverage,
} from '../../../../analysis/coverage';
import { isEvaluated } from '../../../../analysis/simulate';
import { variantOf } from '../../../../analysis/suggest/variant';
import { workloadsNear } from '../../../../kubernetes/requests/workloads';
import type { Cluster } from '../../../../model/cluster';
import { unique, uniqueBy } from '../../../../model/collections';
import type { Exception } from '../../../../model/exception';
import type { Edit } from '../../../../model/finding';
import type { Node } from '../../../../model/node';
import { describeResource } from '../../../../model/resource';
import { formatPath } from '../../../../model/value';
import { quote } from '../../../../model/wording';
import type { Workload } from '../../../../model/workload';
import { readExceptions } from '../../../../plugin/engines';
import type { Rule } from '../../../../rules/rule';
import { relatedWorkloads } from './subjects';

export const wrongNamespace: Rule = {
  id: 'kyverno-wrong-namespace',
  severity: 'warning',
  summary: 'The exception names a denied workload, but in another namespace',
  *check({ deployed, cluster }) {
    for (const exception of deployed(readExceptions).filter(({ engine }) => engine === 'kyverno')) {
      const [written, another] = unique(exception.footprints.map(({ namespace }) => namespace));
      if (written === undefined || another !== undefined) continue;
      // One that serves a workload, or misses it by a typo, is no concern of this rule.
      if (exception.footprints.some(({ namePrefix }) => !namePrefix)) continue;
      const elsewhere = workloadsNear(cluster, exception).filter(
        (workload) =>
          workload.namespace !== written && !workload.namespaceAssumed && isEvaluated(cluster, workload),
      );
      if (elsewhere.length === 0 || coverageOfException(cluster, exception).length > 0) continue;
      const missed = elsewhere
        .filter((workload) => isKeptOutByNamespace(workload, exception, written, cluster))
        .map((workload) => coverageOfPair(cluster, exception, workload));
      const [first] = missed;
      const { workload } = first?.simulation ?? {};
      const places = first ? placesOf(written, first) : [];
      if (!workload || typeof workload.namespace !== 'string' || !places[0]) continue;
      const { namespace } = workload;
      yield {
        at: places[0],
        message: `${describeResource(workload)} is not in ${quote(written)}, so it is still denied. If the exception is meant for it, write ${quote(namespace)}.`,
        related: relatedWorkloads(
          missed.map(({ simulation }) => simulation.workload),
          'is denied',
        ),
        fixes: [
          {
            title: `Change to ${namespace}`,
            safe: false,
            edits: places.map((at) => withNamespace(at, written, namespace)),
          },
        ],
      };
    }
  },
};

/** It is denied, has no exception of its own, and would be covered in the namespace that this one names. */
function isKeptOutByNamespace(
  workload: Workload,
  exception: Exception,
  written: string,
  cluster: Cluster,
): boolean {
  if (coverageOfPair(cluster, exception, workload).stillBlocked.length === 0) return false;
  if (coverageOfWorkload(cluster, workload).some(({ matched }) => matched !== false)) return false;
  const moved = variantOf(workload, [{ at: workload.node.at('metadata', 'namespace'), value: written }]);
  return coverageOfPair(cluster, exception, moved).matched === true;
}

/** The elements of `namespaces`, and the CEL conditions, that spell the namespace in a test that fails. */
function placesOf(written: string, { exceptionMatches }: Coverage): Node[] {
  const failed = exceptionMatches
    .flatMap(({ match }) => match.steps)
    .filter(({ field, result }) => result === false && (field === 'namespace' || field === 'condition'))
    .flatMap(({ node }) => (node.string === undefined ? node.items() : [node]));
  const spelling = failed.filter(
    ({ string }) => string === written || (string ?? '').search(literalOf(written)) >= 0,
  );
  return uniqueBy(spelling, ({ path }) => formatPath(path));
}

function withNamespace(at: Node, written: string, namespace: string): Edit {
  const text = at.string ?? '';
  return {
    op: 'set',
    at,
    value: text === written ? namespace : text.replace(literalOf(written), `$1${namespace}`),
  };
}

/** The namespace as a CEL string that a namespace is compared with. */
function literalOf(namespace: string): RegExp {
  return new RegExp(
    `(namespace\\s*(?:==|in\\s*\\[)\\s*['"])${namespace.replace(/\W/g, '\\$&')}(?=['"])`,
    'g',
  );
}
