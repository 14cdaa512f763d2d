import { hasWildcard, matchWildcard } from '../../../expr/wildcard';
import type { Cluster } from '../../../model/cluster';
import type { Node } from '../../../model/node';
import { display, isUnknown, prefixOf, shapeOf, type Text } from '../../../model/unknown';
import type { Workload } from '../../../model/workload';
import type { PodOwner } from '../../../kubernetes/requests/kinds';
import { matchesAny, type LegacyException } from '../read/legacy/exceptions';
import { deadNames } from './dead-names';
import { isEvaluatedKind, kindsListedIn, listedKinds } from './kinds';
import {
  admitsRequest,
  requestsOfOwner,
  mayReach,
  patternsOf,
  requestsOf,
  type Named,
  type NamePattern,
} from './name-reach';
import { aimedWorkloads, namesakes } from './neighbours';
import { rulesOfException } from './rule-names';

/** A name pattern that reaches one request of a chain, while no pattern reaches another. */
interface NameGap {
  readonly pattern: Node;
  readonly reached: Named;
  readonly missed: Named;
  /** The pattern to add. */
  readonly addition: string;
  /** False where the pattern may well be meant for another object. */
  readonly likely: boolean;
}

/** Holes that render as a name, never as a wildcard. */
const NAME_HOLE = /\.(Release|Chart)\.Name|\b(include|template) "[^"]*name"/i;

export function nameGaps(exception: LegacyException, cluster: Cluster): NameGap[] {
  const rules = cluster.deriveFor(rulesOfException, exception);
  const kinds = listedKinds(exception.match).filter(
    (owner) => isEvaluatedKind(owner) && (rules.length === 0 || rules.some((rule) => rule.nameFor(owner))),
  );
  if (kinds.length < 2 || deadNames(exception).length > 0) return [];
  return exception.match.filters.flatMap((filter) =>
    patternsOf(filter).flatMap(
      (node) => gapOf({ node, text: node.text ?? '', filter, exception, kinds, cluster }) ?? [],
    ),
  );
}

/** The workspace's objects tell what a pattern is meant for. Without them, its looks must do. */
function gapOf(pattern: NamePattern): NameGap | undefined {
  const { text, filter, exception, cluster } = pattern;
  const hasInnerWildcard = hasWildcard(display(text).replace(/\*$/, ''));
  const nearby = hasInnerWildcard ? aimedWorkloads(exception, cluster) : namesakes(text, exception, cluster);
  const objects = nearby.filter((workload) => isInScope(workload, pattern));
  const chains = objects
    .filter((workload) => controllersOf(pattern).some(({ kind }) => kind === workload.kind))
    .map((workload) => requestsOf(workload, pattern))
    .filter((chain) => chain.some((request) => reaches(pattern, request)));
  if (chains.length > 0) {
    const gap = chains.map((chain) => gapIn(chain, pattern)).find(Boolean);
    return gap && isForAnotherController(pattern, gap) ? undefined : gap;
  }
  if (objects.some(({ name, kind }) => name === text && filter.kinds.includes(kind))) return undefined;
  const gap = asControllerName(pattern) ?? asPodName(pattern);
  return gap && !gap.likely && isForAnotherController(pattern, gap) ? undefined : gap;
}

/** `web-*` reaches the Pods of web, but may be there for a controller called web-api. */
function isForAnotherController(pattern: NamePattern, { reached }: NameGap): boolean {
  return (
    reached.kind === 'Pod' &&
    aimedWorkloads(pattern.exception, pattern.cluster).some(
      (workload) => workload.kind !== 'Pod' && reaches(pattern, workload),
    )
  );
}

function asControllerName(pattern: NamePattern): NameGap | undefined {
  const { text, filter, exception } = pattern;
  const written = display(text);
  const listed = kindsListedIn(filter);
  const owners = controllersOf(pattern).filter(
    (owner) => exception.match.mode === 'all' || listed.includes(owner),
  );
  const others = patternsOf(filter).map((other) => display(other.text ?? ''));
  const isPodOfAnother = others.some((other) => written.startsWith(`${other}-`));
  if (written.endsWith('*') || isPodOfAnother || isPodShaped(written, owners)) return undefined;
  const name = isUnknown(text) ? text : text.replaceAll('*', 'example').replaceAll('?', 'x');
  const gaps = owners.map((owner) => gapIn(requestsOfOwner(owner, name, pattern), pattern));
  const mayBeBarePod =
    listed.some(({ kind }) => kind === 'Pod') && others.some((other) => other.endsWith('*'));
  return gaps[0] && !gaps.includes(undefined) ? { ...gaps[0], likely: !mayBeBarePod } : undefined;
}

/** `web-*` is ordinary, so it is suspect only in an exception that is itself called web. */
function asPodName(pattern: NamePattern): NameGap | undefined {
  const { node, exception } = pattern;
  const stem = /^([^*?]+?)(-[*?]+|-\d+){1,2}$/.exec(node.string ?? '')?.[1];
  const likely = isPodShaped(node.string ?? '', controllersOf(pattern));
  if (stem === undefined || !(likely || stem === exception.name)) return undefined;
  const chains = controllersOf(pattern).map((owner) => requestsOfOwner(owner, stem, pattern));
  if (chains.some(([first]) => first && mayReach(exception.match, first))) return undefined;
  const gap = chains.map((chain) => gapIn(chain, pattern)).find(Boolean);
  return gap && { ...gap, likely };
}

function gapIn(chain: readonly Named[], pattern: NamePattern): NameGap | undefined {
  const { node, text, exception } = pattern;
  const [first] = chain;
  const reached = chain.find((request) => reaches(pattern, request));
  // An exact name cannot match a longer one, whatever it is.
  const ignored = reached === first && isExactName(text) ? text : undefined;
  const missed = chain.find((request) => request !== reached && !mayReach(exception.match, request, ignored));
  if (!first || !reached || !missed) return undefined;
  const forChildren =
    text === first.name && !isUnknown(text)
      ? `${prefixOf(missed.name)}*`
      : `${display(reached === first ? text : first.name)}-*`;
  return {
    pattern: node,
    reached,
    missed,
    addition: missed === first ? display(first.name) : forChildren,
    likely: true,
  };
}

/** `db-0` fits only one name of the Pods of a StatefulSet, but is meant for it. Other chance fits are not. */
function reaches({ text, filter }: NamePattern, request: Named): boolean {
  const matches = request.name === text || matchWildcard(text, request.name);
  const isOrdinal = display(request.name).endsWith('<ordinal>') && !isUnknown(text);
  return admitsRequest(filter, request) && (matches === true || (isOrdinal && matches !== false));
}

function isExactName(text: Text): boolean {
  return shapeOf(text).every((part) =>
    typeof part === 'string' ? !hasWildcard(part) : NAME_HOLE.test(part.label),
  );
}

function isInScope(
  { namespace, namespaceAssumed }: Workload,
  { filter: { namespaces } }: NamePattern,
): boolean {
  return (
    namespace !== undefined &&
    (namespaceAssumed || namespaces.length === 0 || matchesAny(namespaces, namespace) !== false)
  );
}

function controllersOf({ kinds }: NamePattern): PodOwner[] {
  return kinds.filter(({ creates }) => creates);
}

/** Ends as only a generated name does: in five unknown characters, or in the ordinal of a StatefulSet. */
function isPodShaped(pattern: string, controllers: readonly PodOwner[]): boolean {
  return (
    /-\?{5}$/.test(pattern) ||
    (/-[\d?]$/.test(pattern) && controllers.every(({ kind }) => kind === 'StatefulSet'))
  );
}
