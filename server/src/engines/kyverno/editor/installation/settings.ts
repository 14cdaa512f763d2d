import { kyvernoVersion } from '../../read/installation';
import type { Bypass } from '../../read/installation/bypass';
import { whyDead } from '../../static/installation/dead-filters';
import { FILTERED_KINDS, NODES_GROUP } from '../../read/installation/defaults';
import { defaultFilters, writtenFilters, type Filter } from '../../read/installation/filters';
import { allUsersOf } from '../../read/installation/users';
import { configSources, knownKeys, type ConfigSource } from '../../read/installation/sources';
import { termsOf } from '../../read/installation/webhooks';
import { isKyvernoObject } from '../../read/kinds';
import { readWorkloads } from '../../../../kubernetes/requests/workloads';
import { POD_OWNERS } from '../../../../kubernetes/requests/kinds';
import { Cluster } from '../../../../model/cluster';
import { unique } from '../../../../model/collections';
import { display } from '../../../../model/unknown';
import { bullets, code, md, paragraphs, type Markdown } from '../../../../features/markdown';
import { knownNamespaces } from '../../../../features/namespaces';
import type { Completion, CursorContext } from '../../../../features/provider';

interface Setting {
  readonly source: ConfigSource;
  /** The key that the cursor is on or below. */
  readonly key: string;
  readonly isOnKey: boolean;
}

function settingAt({ cluster, root, node, part }: CursorContext): Setting | undefined {
  if (isKyvernoObject(root)) return undefined;
  const depthIn = ({ keys }: ConfigSource): number => keys.path.length;
  const holds = ({ keys }: ConfigSource): boolean =>
    keys.file.path === node.file.path && keys.path.every((step, index) => node.path[index] === step);
  // During completion `root` is a repaired copy, and the half-typed file may not show what it is.
  const alone = configSources(new Cluster(cluster.name, [root], cluster.settings));
  const isValues = ({ form }: ConfigSource): boolean => form === 'values';
  const source = alone.find(holds) ?? configSources(cluster).filter(isValues).find(holds);
  const key = source && node.path[depthIn(source)];
  if (!source || typeof key !== 'string') return undefined;
  return { source, key, isOnKey: part === 'key' && node.path.length === depthIn(source) + 1 };
}

export function completeSettings(context: CursorContext): Completion[] {
  const setting = settingAt(context);
  if (!setting) return [];
  const { source, key, isOnKey } = setting;
  const { node, string, cluster, part } = context;
  if (isOnKey)
    return [...knownKeys(source)]
      .filter(([label]) => !node.parent?.at(label).isSet)
      .map(([label, detail]) => ({ label, detail }));
  if (part !== 'value') return [];
  if (key === 'excludeGroups') return [{ label: NODES_GROUP, detail: 'the default' }];
  if (key === 'resourceFiltersIncludeNamespaces') return knownNamespaces(cluster).map((label) => ({ label }));
  const defaults = defaultFilters(source.namespace).map(({ text }) => text);
  if (key === 'resourceFiltersExclude') return defaults.map((label) => ({ label }));
  if (key !== 'resourceFilters' && key !== 'resourceFiltersInclude') return [];
  const typed = /\[([^[\]]*)$/.exec(string?.text.slice(0, string.offset) ?? '')?.[1]?.split(',');
  if (!typed) {
    const missing =
      key === 'resourceFilters' ? defaults.filter((text) => !context.file.source.text.includes(text)) : [];
    return missing.map((label) => ({
      label,
      detail: 'a default filter',
      ...(string?.text.trim() && { replaces: 0 }),
    }));
  }
  const workloads = cluster.collect(readWorkloads);
  const [kind, namespace] = typed;
  const choices = [
    [
      '*/*',
      ...POD_OWNERS.map((owner) => owner.kind),
      ...workloads.map((each) => each.kind),
      ...FILTERED_KINDS,
    ],
    [...knownNamespaces(cluster), '*'],
    [
      ...workloads.flatMap((each) =>
        each.kind === kind && each.namespace === namespace ? display(each.name) : [],
      ),
      '*',
    ],
  ];
  return unique(choices[typed.length - 1] ?? []).map((label) => ({ label, replaces: typed.at(-1)?.length }));
}

export function hoverSettings(context: CursorContext): Markdown | undefined {
  const setting = settingAt(context);
  if (!setting) return undefined;
  const { source, key, isOnKey } = setting;
  const { node, string, cluster } = context;
  const isUnderCursor = ({ source: at, inString }: Bypass<unknown>): boolean =>
    at?.contains(node) === true &&
    (!inString || !string || (inString.start <= string.offset && string.offset <= inString.end));
  const filter = isOnKey ? undefined : writtenFilters(source).find(isUnderCursor);
  if (filter) return describeFilter(filter, cluster);
  const userInfo = isOnKey ? undefined : allUsersOf(source).find(isUnderCursor);
  if (userInfo) {
    const effect = userInfo.value.forced ? 'is checked, whatever else excludes it' : 'skips every policy';
    return md`**Excluded user.** A request from ${code(display(userInfo.value.pattern))} ${effect}.${defaultNote(userInfo)}`;
  }
  const about = knownKeys(source).get(key);
  if (about === undefined || (!isOnKey && key !== 'webhooks')) return undefined;
  const terms = key === 'webhooks' ? (termsOf(source, kyvernoVersion(cluster)) ?? []) : [];
  return paragraphs(
    md`**${key}**: ${about}`,
    terms.length > 0 ? 'A request is sent only if it meets all of these:' : undefined,
    bullets(terms.map((term) => md`${code(term.text)}${term.isDefault ? ' (default)' : ''}`)),
  );
}

function describeFilter(filter: Filter, cluster: Cluster): Markdown {
  const dead = whyDead(filter, cluster);
  if (dead) return md`${code(filter.text)} never matches: ${dead.reason}.`;
  const [kind = '', namespace = '', name = ''] = filter.value.map(display);
  const what = /^[*/]+$/.test(kind) ? md`every object` : md`every ${code(kind)}`;
  const named = name === '*' ? md`` : md` named ${code(name)}`;
  const where = namespace === '*' ? md`anywhere` : md`in namespace ${code(namespace)}`;
  return md`**Ignored.** Kyverno applies no policy to ${what}${named} ${where}. Background scans still report it.${defaultNote(filter)}`;
}

function defaultNote({ isDefault }: Bypass<unknown>): string {
  return isDefault ? ' This is a default: keep it.' : '';
}
