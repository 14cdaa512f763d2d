import { deadKinds } from '../../static/dead-kinds';
import { aimedWorkloads } from '../../static/neighbours';
import { filtersByChoice, filtersOpenToAllNamespaces } from '../../static/scope';
import type { LegacyException } from '../../read/legacy/exceptions';
import type { Cluster } from '../../../../model/cluster';
import { unique } from '../../../../model/collections';
import type { Fix } from '../../../../model/finding';
import type { Node } from '../../../../model/node';
import { display } from '../../../../model/unknown';
import { listOf, quote } from '../../../../model/wording';
import type { Rule } from '../../../../rules/rule';
import { readableExceptions } from './exceptions';
import { allowListsIn, excludesIn } from './excludes';

export const noNamespaceLimit: Rule = {
  id: 'kyverno-no-namespace-limit',
  severity: 'warning',
  summary: 'An exception, an exclude or an allow-list applies in every namespace',
  *check(context) {
    for (const exception of readableExceptions(context)) {
      if (deadKinds(exception, context.cluster).length > 0) continue;
      for (const { filter, cause } of filtersOpenToAllNamespaces(exception)) {
        const [kind, name] = [filter.kinds.find((text) => text !== '*'), filter.names[0]?.text];
        const object = `${kind === undefined ? 'object' : display(kind)}${name === undefined ? '' : ` named ${display(name)}`}`;
        const matching = filter.resources.at('selector').isSet ? 'matching ' : '';
        const lead = cause?.string
          ? `${quote(cause.string)} matches every namespace`
          : cause
            ? 'An empty namespaceSelector matches every namespace'
            : 'This filter has no namespace limit';
        yield {
          at: cause ?? { node: filter.resources, part: 'key' },
          message: `${lead}, so any ${matching}${object} is exempt, whoever creates it and in any namespace. List the namespaces that need it.`,
          fixes: limitTo(exception, filter.resources.at('namespaces'), context.cluster),
        };
      }
    }
    for (const exclude of excludesIn(context).filter(({ isClusterWide }) => isClusterWide)) {
      for (const { resources, names } of filtersByChoice(exclude.match)) {
        const name = names[0]?.text ?? resources.at('name').text;
        const who = name === undefined ? 'that has these labels or annotations' : `named ${display(name)}`;
        yield {
          at: { node: resources, part: 'key' },
          severity: exclude.denies ? undefined : 'info',
          message: `This exclude has no namespace limit, so any ${exclude.kind} ${who} skips ${exclude.title}, whoever creates it and in any namespace. List the namespaces that need it.`,
        };
      }
    }
    for (const { node, names, kind, title, denies } of allowListsIn(context)) {
      yield {
        at: node.at('key'),
        severity: denies ? undefined : 'info',
        message: `This precondition has no namespace limit, so any ${kind} named ${listOf(names, 'or', 3)} skips ${title}, whoever creates it and in any namespace. Use an exclude or a PolicyException with names and namespaces.`,
      };
    }
  },
};

function limitTo(exception: LegacyException, at: Node, cluster: Cluster): Fix[] {
  const workloads = aimedWorkloads(exception, cluster);
  const stated = workloads.flatMap(({ namespace, namespaceAssumed }) =>
    typeof namespace === 'string' && !namespaceAssumed ? namespace : [],
  );
  if (stated.length === 0 || stated.length < workloads.length) return [];
  const value = unique(stated);
  return [
    { title: `Limit it to ${listOf(value, 'and', 3)}`, safe: false, edits: [{ op: 'set', at, value }] },
  ];
}
