import { closest } from '../../../expr/spelling';
import { hasWildcard } from '../../../expr/wildcard';
import type { Cluster } from '../../../model/cluster';
import { perKey } from '../../../model/memo';
import type { Node } from '../../../model/node';
import { apiVersionOf, readResources } from '../../../model/resource';
import { POD_OWNERS, podOwner } from '../../../kubernetes/requests/kinds';
import { WELL_KNOWN_TYPES } from '../../../kubernetes/requests/well-known';
import { matchesKind, parseKindSelector } from '../read/kinds';
import { KYVERNO_KINDS } from '../read/api-kinds';
import type { MatchBlock } from '../read/legacy/filters';

interface DeadKind {
  readonly node: Node;
  /** Why nothing matches, as a clause. */
  readonly reason: string;
  readonly meant: string;
}

const BUILT_IN_GROUPS = ['*', '', 'core', 'apps', 'batch', 'extensions'];
const SUBRESOURCES =
  'attach binding ephemeralcontainers eviction exec log portforward proxy resize scale status'.split(' ');

/** Entries of `kinds` that are plainly meant for a built-in kind and match no request. */
export function deadKinds({ match }: { readonly match: MatchBlock }, cluster: Cluster): DeadKind[] {
  return match.filters
    .flatMap(({ resources }) => resources.at('kinds').items())
    .flatMap((node) => {
      const fault = node.string === undefined ? undefined : kindFault(node.string, cluster);
      return fault ? { node, ...fault } : [];
    });
}

export function kindFault(text: string, cluster: Cluster): Omit<DeadKind, 'node'> | undefined {
  const { group, kind, subresource } = parseKindSelector(text);
  if (!BUILT_IN_GROUPS.includes(group)) return undefined;
  if (/^[A-Z]/.test(subresource) && !/^[A-Z]/.test(kind)) {
    const reason = `Kyverno reads it as kind ${kind} with subresource ${subresource}`;
    return { reason, meant: intendedKind(subresource) ?? subresource };
  }
  if (hasWildcard(kind)) return undefined;
  const meant = intendedKind(kind);
  if (meant !== undefined && meant !== kind && !cluster.derive(writtenKinds).has(kind)) {
    const kept = SUBRESOURCES.includes(subresource) ? `/${subresource}` : '';
    return {
      reason: 'a kind must be spelt exactly, in the singular and with its capitals',
      meant: meant + kept,
    };
  }
  const owner = podOwner(kind);
  if (!owner || matchesKind(text, owner) === true) return undefined;
  // Without a group it may be a custom resource of the same name, such as v1alpha1/Job.
  if (subresource === '')
    return group === '*' ? undefined : { reason: `${kind} is served as ${apiVersionOf(owner)}`, meant: kind };
  if (hasWildcard(subresource) || SUBRESOURCES.includes(subresource)) return undefined;
  return { reason: `${kind} has no subresource ${subresource}`, meant: kind };
}

/** Custom kinds resemble built-in ones, so only a long name may differ by more than case and number. */
const intendedKind = perKey((word): string | undefined => {
  const folded = word.toLowerCase();
  const forms = [folded, folded.replace(/s$/, ''), folded.replace(/es$/, ''), folded.replace(/ies$/, 'y')];
  const same = [
    ...WELL_KNOWN_TYPES.map(({ kind }) => kind),
    ...KYVERNO_KINDS.flatMap(({ kinds }) => kinds),
  ].find((kind) => forms.includes(kind.toLowerCase()));
  const long = POD_OWNERS.map(({ kind }) => kind).filter(
    (kind) => kind.length > 8 && Math.abs(kind.length - word.length) < 2,
  );
  return (
    same ??
    closest(
      word,
      long.filter((kind) => kind.startsWith(word.slice(0, 3))),
    )
  );
});

function writtenKinds(cluster: Cluster): Set<string> {
  return new Set(cluster.collect(readResources).map(({ kind }) => kind));
}
