import { hasWildcard, matchWildcard } from '../../../expr/wildcard';
import type { Cluster } from '../../../model/cluster';
import { assumedDoc } from '../../../model/document';
import { Node } from '../../../model/node';
import { apiVersionOf } from '../../../model/resource';
import { display, shapeOf, type Text } from '../../../model/unknown';
import type { Workload } from '../../../model/workload';
import { podOwner, type PodOwner } from '../../requests/kinds';
import { readWorkloads } from '../../requests/workloads';
import { matchesAny, type LegacyException } from '../legacy/exceptions';
import type { Filter } from '../legacy/filters';
import { admitsKind, isJudgedKind, kindsListedIn, listedKinds } from './kinds';
import { chainOf, namesakes } from './neighbours';
import { namedRules } from './rule-names';

interface Named {
  readonly kind: string;
  readonly name: Text;
}

/** A name pattern that reaches one request of a chain, while no pattern reaches another. */
export interface NameGap {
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
  const rules = cluster.deriveFor(namedRules, exception);
  const kinds = listedKinds(exception.match).filter(
    (owner) => isJudgedKind(owner) && (rules.length === 0 || rules.some((rule) => rule.nameFor(owner))),
  );
  if (kinds.length < 2) return [];
  const finder = new GapFinder(exception, cluster, kinds);
  return exception.match.filters.flatMap((filter) =>
    patternsOf(filter).flatMap((pattern) => finder.gapOf(pattern, filter) ?? []),
  );
}

function patternsOf({ names, resources }: Filter): Node[] {
  return [...names, resources.at('name')].filter(({ text }) => text);
}

class GapFinder {
  constructor(
    private readonly exception: LegacyException,
    private readonly cluster: Cluster,
    /** Those that are listed and judged. */
    private readonly kinds: readonly PodOwner[],
  ) {}

  gapOf(pattern: Node, filter: Filter): NameGap | undefined {
    const text = pattern.text ?? '';
    const objects = namesakes(text, this.cluster).filter((workload) => this.isInScope(workload, filter));
    const controllers = objects.filter(
      ({ kind }) => kind !== 'Pod' && this.kinds.some((owner) => owner.kind === kind),
    );
    if (controllers.length > 0) {
      return controllers
        .map((workload) => this.gapIn(this.requestsOf(workload), pattern, filter))
        .find(Boolean);
    }
    const isOtherObject = objects.some(
      (object) => object.name === text && filter.kinds.includes(object.kind),
    );
    return isOtherObject
      ? undefined
      : (this.missedPods(pattern, filter) ?? this.missedController(pattern, filter));
  }

  /** Reads the pattern as the name of a controller of any listed kind. */
  private missedPods(pattern: Node, filter: Filter): NameGap | undefined {
    if (display(pattern.text ?? '').endsWith('*')) return undefined;
    const name = pattern.string?.replaceAll('*', 'example').replaceAll('?', 'x') ?? pattern.text ?? '';
    const owners = this.controllers().filter(
      (owner) => this.exception.match.mode === 'all' || kindsListedIn(filter).includes(owner),
    );
    const gaps = owners.map((owner) => this.gapIn(this.implied(owner, name), pattern, filter));
    const [gap] = gaps;
    const others = patternsOf(filter).filter((other) => other.value !== pattern.value);
    const isPodOf = ({ text }: Node): boolean => display(name).startsWith(`${display(text ?? '')}-`);
    if (
      !gap ||
      gaps.includes(undefined) ||
      others.some(isPodOf) ||
      isPodShaped(display(pattern.text ?? ''), owners)
    )
      return undefined;
    const hasOtherUse =
      kindsListedIn(filter).some(({ kind }) => kind === 'Pod') &&
      others.some(({ text }) => display(text ?? '').endsWith('*'));
    return { ...gap, likely: !hasOtherUse };
  }

  /** Reads the pattern as the name of Pods. `web-*` also fits a controller called web-api, so that is no more than a doubt. */
  private missedController(pattern: Node, filter: Filter): NameGap | undefined {
    const text = pattern.string ?? '';
    const stem = /^([^*?]+?)(-[*?]+|-\d+)+$/.exec(text)?.[1];
    const likely = isPodShaped(text, this.controllers());
    if (stem === undefined || !(likely || stem === this.exception.name)) return undefined;
    const chains = this.controllers().map((owner) => this.implied(owner, stem));
    if (chains.some(([first]) => first && this.mayReach(first))) return undefined;
    const gap = chains.map((chain) => this.gapIn(chain, pattern, filter)).find(Boolean);
    return gap && { ...gap, likely };
  }

  private gapIn(chain: readonly Named[], pattern: Node, filter: Filter): NameGap | undefined {
    const [first] = chain;
    const text = pattern.text ?? '';
    const isPlainHole =
      typeof text !== 'string' &&
      shapeOf(text).every((part) =>
        typeof part === 'string' ? !hasWildcard(part) : NAME_HOLE.test(part.label),
      );
    const reached = chain.find(
      (request) =>
        this.admits(filter, request) &&
        (request.name === text || matchWildcard(text, request.name) !== false),
    );
    const missed = chain.find(
      (request) =>
        request !== reached &&
        !this.mayReach(request, isPlainHole && request !== first ? pattern : undefined),
    );
    if (!first || !reached || !missed) return undefined;
    const addition =
      missed === first ? display(first.name) : `${display(reached === first ? text : first.name)}-*`;
    return { pattern, reached, missed, addition, likely: true };
  }

  /** By kind and name alone. */
  private mayReach(request: Named, ignored?: Node): boolean {
    const { mode, filters } = this.exception.match;
    const test = (filter: Filter): boolean =>
      this.admits(filter, request) &&
      [filter.names, [filter.resources.at('name')].filter(({ text }) => text)].every(
        (patterns) =>
          patterns.length === 0 ||
          matchesAny(
            patterns.filter(({ value }) => value !== ignored?.value),
            request.name,
          ) !== false,
      );
    return mode === 'all' ? filters.every(test) : filters.some(test);
  }

  private admits(filter: Filter, { kind }: Named): boolean {
    const owner = podOwner(kind);
    return owner !== undefined && admitsKind(filter, owner) !== false;
  }

  private isInScope({ namespace, namespaceAssumed }: Workload, { namespaces }: Filter): boolean {
    return (
      namespace !== undefined &&
      (namespaceAssumed || namespaces.length === 0 || matchesAny(namespaces, namespace) !== false)
    );
  }

  private controllers(): PodOwner[] {
    return this.kinds.filter(({ creates }) => creates);
  }

  private implied(owner: PodOwner, name: Text): Named[] {
    const object = { apiVersion: apiVersionOf(owner), kind: owner.kind, metadata: { name } };
    return readWorkloads(Node.root(assumedDoc(object, 'implied'))).flatMap((workload) =>
      this.requestsOf(workload),
    );
  }

  private requestsOf(workload: Workload): Named[] {
    return chainOf(this.cluster, workload).filter((request) =>
      this.kinds.some(({ kind }) => kind === request.kind),
    );
  }
}

/** Ends as only a generated name does: in five unknown characters, or in the ordinal of a StatefulSet. */
function isPodShaped(pattern: string, controllers: readonly PodOwner[]): boolean {
  return (
    /-\?{5}$/.test(pattern) ||
    (/-(\d|\?)$/.test(pattern) && controllers.every(({ kind }) => kind === 'StatefulSet'))
  );
}
