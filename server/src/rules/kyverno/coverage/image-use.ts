import { deadImage } from '../../../engines/kyverno/implied/dead-names';
import {
  matchesAny,
  type LegacyException,
  type PodSecurityEntry,
} from '../../../engines/kyverno/legacy/exceptions';
import { imageOf, type Need } from '../../../engines/kyverno/pod-security/entries';
import { patternFor, shortNameOf } from '../../../engines/kyverno/pod-security/images';
import type { Cluster } from '../../../model/cluster';
import { unique } from '../../../model/collections';
import type { Fix } from '../../../model/finding';
import type { Node } from '../../../model/node';
import type { Container, Workload } from '../../../model/workload';
import { listOf, quote } from '../../../model/wording';
import { hasIgnoredEntries, knownCoverages, needsOf } from './subjects';

/** What one image pattern does for the known workloads. */
interface ImageUse {
  readonly entry: PodSecurityEntry;
  readonly node: Node;
  readonly pattern: string;
  /** The images that it matches and that need the control lifted. */
  readonly needed: readonly string[];
  /** Containers that it matches without need, and that a narrower pattern could leave out. */
  readonly spare: readonly {
    readonly workload: Workload;
    readonly container: Container;
    readonly image: string;
  }[];
  /** Still blocked, with an image of the same short name that the entry does not match. */
  readonly missed: readonly Need[];
  readonly matchesSome: boolean;
}

/** Read it through `cluster.deriveFor`. */
export function imageUses(cluster: Cluster, exception: LegacyException): ImageUse[] {
  const entries = exception.podSecurity.filter(({ images }) => images.length > 0);
  if (entries.length === 0 || hasIgnoredEntries(exception, cluster)) return [];
  const coverages = knownCoverages(exception, cluster).filter(({ meetings }) =>
    meetings.some(({ match }) => match.matched === true),
  );
  const containers = coverages.flatMap(({ simulation: { workload } }) =>
    workload.containers.flatMap((container) =>
      typeof container.image === 'string' ? { workload, container, image: container.image } : [],
    ),
  );
  return entries.flatMap((entry) => {
    const needs = needsOf(coverages, ({ simulation }) =>
      simulation.violations.filter(({ control }) => control === entry.controlName.value),
    );
    const needy = new Set(needs.flatMap((need) => imageOf(need) ?? []));
    const unreached = needs.filter(
      (need) =>
        need.violation.status === 'blocked' && matchesAny(entry.images, imageOf(need) ?? '') === false,
    );
    const served = new Set(
      needs
        .filter((need) => need.violation.waivedBy.includes(exception) && imageOf(need) !== undefined)
        .map(({ workload }) => workload),
    );
    return entry.images.flatMap((node) => {
      const pattern = node.string;
      if (pattern === undefined || deadImage(node)) return [];
      const matched = containers.filter(({ image }) => matchesAny([node], image) === true);
      const needed = unique(matched.map(({ image }) => image).filter((image) => needy.has(image)));
      const kept = new Set(needed.map(patternFor));
      // A pattern that no known container needs may be for another workload, unless the entry serves this one.
      const spare = matched.filter(
        ({ workload, image }) => !kept.has(patternFor(image)) && (needed.length > 0 || served.has(workload)),
      );
      const missed = unreached.filter(
        (need) => imageOf(need) !== undefined && shortNameOf(imageOf(need) ?? '') === shortNameOf(pattern),
      );
      return { entry, node, pattern, needed, spare, missed, matchesSome: matched.length > 0 };
    });
  });
}

export function replacePattern(node: Node, patterns: readonly string[]): Fix[] {
  const [first, ...rest] = unique(patterns);
  if (first === undefined || !node.parent) return [];
  const more = rest.length > 0 ? [{ op: 'append' as const, at: node.parent, values: rest }] : [];
  return [
    {
      title: `Use ${listOf([first, ...rest].map(quote))}`,
      safe: false,
      edits: [{ op: 'set', at: node, value: first }, ...more],
    },
  ];
}
