import { NAME_LABEL } from '../../../../kubernetes/requests/namespaces';
import { kyvernoVersion } from '../../read/installation';
import { NODES_GROUP } from '../../read/installation/defaults';
import { droppedFilters, isEmptied, removerOf } from '../../read/installation/filters';
import { mayNameNodes, usersOf } from '../../read/installation/users';
import type { ConfigSource } from '../../read/installation/sources';
import { contentOf, droppedNamespaces, holderIn, termsOf } from '../../read/installation/webhooks';
import { groupBy } from '../../../../model/collections';
import type { Edit } from '../../../../model/finding';
import type { Node } from '../../../../model/node';
import { display, isUnknown } from '../../../../model/unknown';
import { asList, get, isList, toJson, withValue } from '../../../../model/value';
import { listOf } from '../../../../model/wording';
import type { Report, Rule } from '../../../../rules/rule';
import { sourcesIn } from './sources';
import { appendText, inFile, offer } from './strings';

const RISK =
  'While Kyverno is down, the API server may then refuse the Pods that the cluster needs to recover.';

export const droppedDefault: Rule = {
  id: 'kyverno-dropped-default',
  severity: 'warning',
  summary: "A setting replaces Kyverno's default exclusions instead of adding to them",
  *check(context) {
    for (const source of sourcesIn(context)) {
      yield* filters(source);
      yield* webhooks(source, kyvernoVersion(context.cluster));
      yield* nodes(source);
      const own = source.keys.at('excludeKyvernoNamespace');
      if (source.form === 'values' && own.value === false) {
        yield {
          at: own,
          message: `Kyverno now checks its own namespace, ${display(source.namespace)}. While it is down, the API server may refuse the Pods that would bring it back. Leave this true.`,
          fixes: offer('Set to true', [{ op: 'set', at: own, value: true }]),
        };
      }
    }
  },
};

function* filters(source: ConfigSource): Generator<Report> {
  const list = source.keys.at('resourceFilters');
  const isValues = source.form === 'values';
  for (const [remover, dropped] of groupBy(droppedFilters(source), (filter) => removerOf(filter, source))) {
    const texts = dropped.map(({ text }) => text);
    const effect = 'Kyverno then checks requests that the cluster needs in order to run';
    if (remover) {
      yield {
        at: remover,
        // This is how the chart lets one write policies for a kind such as Node.
        severity: dropped.some(({ value }) => value[0] === '*/*') ? 'warning' : 'info',
        message: `This takes out the default filter ${listOf(texts)}. ${effect}.`,
        fixes: offer('Keep the default filter', [{ op: 'remove', at: remover }]),
      };
      continue;
    }
    const restore = offer(
      'Append the default filters',
      isList(list.value)
        ? [{ op: 'append', at: list, values: texts }]
        : appendText(list, ' ', texts.join(' ')),
    );
    const canRename =
      isValues && !isEmptied(list) && isList(list.value) && !source.keys.at('resourceFiltersInclude').isSet;
    const rename = offer(
      'Rename to resourceFiltersInclude',
      canRename ? [{ op: 'rename-key', at: list, key: 'resourceFiltersInclude' }] : [],
    );
    yield {
      at: { node: list, part: 'key' },
      message: `resourceFilters replaces the defaults, and lacks ${listOf(texts, 'and', 4)}. ${effect}. ${isValues ? 'Add filters under resourceFiltersInclude' : 'Append to the defaults'} instead.`,
      fixes: [...rename, ...restore],
    };
  }
}

function* webhooks(source: ConfigSource, version: string): Generator<Report> {
  const setting = source.keys.at('webhooks');
  const content = contentOf(source, 'webhooks');
  const holder = setting.value === undefined ? undefined : content && holderIn(content, version);
  if (!holder && source.form === 'values' && isList(setting.value) && setting.value.length === 0) {
    yield {
      at: { node: setting, part: 'key' },
      message: `An empty list replaces the default selector, which leaves out kube-system. ${RISK} Remove this key.`,
      fixes: offer('Keep the default selector', [{ op: 'remove', at: setting }]),
    };
  }
  const dropped = holder ? droppedNamespaces(source, version) : [];
  if (!holder || dropped.length === 0) return;
  const expressions = holder.at('namespaceSelector', 'matchExpressions');
  const listed = termsOf(source, version)?.findLast(
    ({ value, source: at }) => value.skips !== undefined && at !== undefined,
  )?.source;
  const expression = { key: NAME_LABEL, operator: 'NotIn', values: dropped };
  const edits = (): Edit[] => {
    if (source.form === 'values') {
      return [
        listed?.parent
          ? { op: 'append', at: listed.parent, values: dropped }
          : { op: 'append', at: expressions, values: [expression] },
      ];
    }
    if (listed?.file.text) return afterValue(setting, listed, dropped);
    const all = [...asList(get(content?.value, ...expressions.path)), expression];
    const value = JSON.stringify(toJson(withValue(content?.value, expressions.path, all)));
    return isUnknown(setting.value) ? [] : [{ op: 'set', at: setting, value }];
  };
  yield {
    at: { node: setting, part: 'key' },
    message: `This selector replaces the default one and no longer leaves out ${listOf(dropped)}. ${RISK} Keep the default exclusions.`,
    fixes: offer(`Leave out ${listOf(dropped)} too`, edits()),
  };
}

function afterValue(setting: Node, last: Node, names: readonly string[]): Edit[] {
  const { end } = last.span();
  return inFile(setting, { start: end, end }, names.map((name) => `,${JSON.stringify(name)}`).join(''));
}

function* nodes(source: ConfigSource): Generator<Report> {
  const list = source.keys.at('excludeGroups');
  const groups = list.value === undefined ? undefined : usersOf(source, 'group');
  if (!groups || groups.some(mayNameNodes)) return;
  yield {
    at: { node: list, part: 'key' },
    message: `excludeGroups replaces the default, ${NODES_GROUP}, so policies now check what kubelets send, such as mirror Pods. Keep ${NODES_GROUP} in the list.`,
    fixes: offer(
      `Append ${NODES_GROUP}`,
      list.string === undefined
        ? [{ op: 'append', at: list, values: [NODES_GROUP] }]
        : appendText(list, ',', NODES_GROUP),
    ),
  };
}
