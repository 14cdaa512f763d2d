import { closest } from '../../../../expr/spelling';
import { isVersionConfigured, kyvernoVersion } from '../../read/installation';
import type { ConfigSource } from '../../read/installation/sources';
import { contentOf, holderIn, termsAt } from '../../read/installation/webhooks';
import { SINCE } from '../../releases';
import type { Cluster } from '../../../../model/cluster';
import type { Edit } from '../../../../model/finding';
import type { Node } from '../../../../model/node';
import { firstUnknown, isList, isMap, toJson } from '../../../../model/value';
import { isUnknown } from '../../../../model/unknown';
import type { Report, Rule } from '../../../../rules/rule';
import { sourcesIn } from './sources';
import { appendText, inString, offer } from './strings';

const SELECTORS = ['namespaceSelector', 'objectSelector'];
const SELECTOR_KEYS = ['matchLabels', 'matchExpressions'];
const NO_SELECTOR = 'uses no selector at all, so even kube-system is sent to it';

export const webhooksShape: Rule = {
  id: 'kyverno-webhooks-shape',
  severity: 'warning',
  summary: 'The webhooks setting has a shape that this release of Kyverno cannot read',
  check: (context) => sourcesIn(context).flatMap((source) => reports(source, context.cluster)),
};

function reports(source: ConfigSource, cluster: Cluster): Report[] {
  const setting = source.keys.at('webhooks');
  // A ConfigMap that holds anything but a string is reported as such.
  if (!setting.isSet || (source.form === 'configmap' && setting.text === undefined)) return [];
  const content = contentOf(source, 'webhooks');
  if (!content)
    return [
      {
        at: setting,
        message: `webhooks is not valid JSON. Kyverno logs that and ${NO_SELECTOR}. Quote every key and string with ", and leave no comma before a closing bracket.`,
      },
    ];
  if (isUnknown(content.value) || content.value === null) return [];
  if (!isMap(content.value) && !isList(content.value)) {
    return [
      {
        at: setting,
        message:
          'webhooks takes an object with namespaceSelector and objectSelector, and Kyverno can use nothing else.',
      },
    ];
  }
  // The chart takes an empty value of either shape for none, and writes a selector of its own.
  if (source.form === 'values' && Object.keys(content.value).length === 0) return [];
  const holder = holderIn(content, kyvernoVersion(cluster));
  if (!holder) return [wrongShape(source, content, cluster)];
  const place = (node: Node): Node => (node.file.text === '' ? setting : node);
  const invalid = termsAt(holder, source.namespace).filter(({ unknownReason }) => unknownReason);
  return [
    ...unreadKeys(holder).map(({ node, message }) => ({
      at: { node: place(node), part: 'key' } as const,
      message,
    })),
    ...invalid.map(({ source: at, text }) => ({
      at: place(at ?? setting),
      message: `${text} is no valid selector, so the API server refuses the webhooks that Kyverno builds from it. Use In or NotIn with plain values and no wildcard, or Exists or DoesNotExist with none.`,
    })),
  ];
}

function wrongShape({ form, keys }: ConfigSource, content: Node, cluster: Cluster): Report {
  const setting = keys.at('webhooks');
  const isArray = isList(content.value);
  const release = `${kyvernoVersion(cluster)}${isVersionConfigured(cluster) ? '' : ', which is assumed,'}`;
  const wanted = isArray
    ? `one object, as every release does from ${SINCE.webhooksAsObject}`
    : `an array, as every release does before ${SINCE.webhooksAsObject}`;
  const effect =
    form === 'values'
      ? 'The chart then fails to render, or Kyverno gets no selector'
      : `It logs an error and ${NO_SELECTOR}`;
  return {
    at: setting,
    message: `webhooks holds ${isArray ? 'an array' : 'an object'}, but Kyverno ${release} reads ${wanted}. ${effect}.`,
    fixes: offer(isArray ? 'Change to one object' : 'Change to an array', reshaping(setting, content)),
  };
}

function reshaping(setting: Node, content: Node): Edit[] {
  const text = setting.string;
  if (!isList(content.value)) {
    if (text === undefined) return [{ op: 'wrap-in-list', at: setting }];
    const start = text.indexOf('{');
    return [...inString(setting, { start, end: start }, '['), ...appendText(setting, '', ']')];
  }
  const [only, other] = content.value;
  if (!isMap(only) || other !== undefined || firstUnknown(only)) return [];
  if (text === undefined) return [{ op: 'set', at: setting, value: toJson(only) }];
  const before = { start: text.indexOf('['), end: text.indexOf('{') + 1 };
  const after = { start: text.lastIndexOf('}'), end: text.lastIndexOf(']') + 1 };
  return [...inString(setting, before, '{'), ...inString(setting, after, '}')];
}

function unreadKeys(holder: Node): { node: Node; message: string }[] {
  const unread = (map: Node, known: readonly string[]): { node: Node; message: string }[] =>
    map
      .entries()
      .filter(([key]) => !known.some((each) => each.toLowerCase() === key.toLowerCase()))
      .map(([key, node]) => ({
        node,
        message: `Kyverno does not read "${key}" here, so it has no effect on what is sent. Use ${closest(key, known) ?? known.join(' or ')}.`,
      }));
  return [...unread(holder, SELECTORS), ...SELECTORS.flatMap((key) => unread(holder.at(key), SELECTOR_KEYS))];
}
