import { compileRegex, type Matcher } from '../../../expr/regex';
import { sameText } from '../../../expr/shape';
import type { Exception, Footprint } from '../../../model/exception';
import type { Node } from '../../../model/node';
import { resourceAt } from '../../../model/resource';
import { some, type Truth } from '../../../model/truth';
import { concat, isUnknown, type Text } from '../../../model/unknown';
import { get, isList } from '../../../model/value';
import { stemOf } from './patterns';
import { isPolicy, type Policy } from './policies';
import { chartValues, type ChartValues } from './values';

export const EXEMPTION_NAMESPACE = 'uds-policy-exemptions';

export interface Exemption {
  /** `values`: an item of the uds-exemptions chart's `custom` list. `gateway`: its NodePort switch. */
  readonly source: 'resource' | 'values' | 'gateway';
  readonly node: Node;
  readonly name: Text;
  readonly namespace: Text | undefined;
  readonly entries: readonly Entry[];
}

export interface Entry extends Exception {
  readonly exemption: Exemption;
  readonly policies: readonly Text[];
  /** The matcher's namespace. */
  readonly target: Text | undefined;
  /** The matcher's name. */
  readonly pattern: Text | undefined;
  readonly matcher: Matcher | undefined;
  /** The name that the pattern spells out, as far as it does. */
  readonly stem: string;
}

export function readExemptions(root: Node): Exemption[] {
  const resource = resourceAt(root, 'uds.dev', 'Exemption');
  if (resource) {
    const { name, namespace } = resource;
    const list = root.at('spec', 'exemptions');
    return [exemptionOf({ source: 'resource', node: root, name, namespace }, writtenEntries(list))];
  }
  return exemptionValues(root).flatMap((values) => [...customIn(values), ...gatewaysIn(values)]);
}

export function holdsExemptions(root: Node): boolean {
  return root.read(readExemptions).length > 0;
}

export function readEntries(root: Node): Entry[] {
  return root.read(readExemptions).flatMap(({ entries }) => entries);
}

/** The entries that someone wrote out, with a matcher and policies of their own. */
export function readWrittenEntries(root: Node): Entry[] {
  return root.read(readEntries).filter(({ exemption }) => exemption.source !== 'gateway');
}

/** Values of the uds-exemptions chart. Other charts have `exemptions` too, so a bare file must look the part. */
export function exemptionValues(root: Node): ChartValues[] {
  return chartValues(root, 'uds-exemptions', 'uds-exemptions').filter((values) => {
    if (values('exemptions')?.parent !== root) return true;
    const custom = values('exemptions.custom')?.value;
    return (
      (isList(custom) && custom.some((item) => isList(get(item, 'exemptions')))) ||
      typeof values('exemptions.istioGatewayNodeport.enabled')?.value === 'boolean'
    );
  });
}

export function isEntry(exception: Exception): exception is Entry {
  return exception.form === 'uds';
}

export function lists(entry: Entry, policy: Policy): Truth {
  return some(entry.policies, (listed) => sameText(listed, policy));
}

/** The entry's known policies, with their places. */
export function listedPolicies(entry: Entry): { policy: Policy; node: Node }[] {
  const items = entry.node.at('policies').items();
  return items.flatMap((node) => (isPolicy(node.value) ? [{ policy: node.value, node }] : []));
}

type Draft = Pick<Entry, 'node' | 'policies' | 'target' | 'pattern'>;

function writtenEntries(list: Node): Draft[] {
  return list.items().map((node) => ({
    node,
    policies: node.at('policies').texts(),
    target: node.at('matcher', 'namespace').text,
    pattern: node.at('matcher', 'name').text,
  }));
}

function customIn(values: ChartValues): Exemption[] {
  return (values('exemptions.custom')?.items() ?? []).map((node) =>
    exemptionOf(
      { source: 'values', node, name: node.at('name').text ?? '', namespace: EXEMPTION_NAMESPACE },
      writtenEntries(node.at('exemptions')),
    ),
  );
}

function gatewaysIn(values: ChartValues): Exemption[] {
  const enabled = values('exemptions.istioGatewayNodeport.enabled');
  if (!enabled || (enabled.value !== true && !isUnknown(enabled.value))) return [];
  const listed = values('exemptions.istioGatewayNodeport.gateways')?.items();
  const gateways =
    listed?.map((node) => ({ node, gateway: node.text ?? '' })) ??
    ['admin', 'tenant'].map((gateway) => ({ node: enabled, gateway }));
  const drafts = gateways.map(({ node, gateway }) => ({
    node,
    policies: ['DisallowNodePortServices'],
    target: concat('istio-', gateway, '-gateway'),
    pattern: concat(gateway, '-ingressgateway'),
  }));
  const name = 'istioGatewayNodeport';
  return [exemptionOf({ source: 'gateway', node: enabled, name, namespace: EXEMPTION_NAMESPACE }, drafts)];
}

function exemptionOf(head: Omit<Exemption, 'entries'>, drafts: readonly Draft[]): Exemption {
  const entries: Entry[] = [];
  const exemption = { ...head, entries };
  for (const draft of drafts) {
    const matcher = draft.pattern === undefined ? undefined : compileRegex(draft.pattern);
    const stem = typeof draft.pattern === 'string' ? stemOf(draft.pattern) : '';
    entries.push({
      ...draft,
      engine: 'uds',
      form: 'uds',
      name: head.name,
      namespace: head.namespace,
      metadata: head.source === 'resource' ? head.node.at('metadata') : undefined,
      footprints: footprintsOf(draft.target, matcher?.prefix ?? '', stem),
      exemption,
      matcher,
      stem,
    });
  }
  return exemption;
}

/** An unanchored pattern gets a second box, by which a workload of that name in another namespace is found. */
function footprintsOf(target: Text | undefined, prefix: string, stem: string): Footprint[] {
  const namespace = typeof target === 'string' ? target : undefined;
  if (prefix) return [{ namespace, namePrefix: prefix }];
  return stem ? [{ namespace }, { namespace, namePrefix: stem }] : [{ namespace }];
}
