import { isOwnedByEngine } from '../plugin/engines';
import { isAlwaysEvaluated, readWorkloads } from '../kubernetes/requests/workloads';
import { groupBy, unique, uniqueBy } from '../model/collections';
import { Node } from '../model/node';
import { baseName, foldersAbove } from '../model/paths';
import { isGitOps, lineageOf, type Unit } from '../model/unit';
import { display, Unknown } from '../model/unknown';
import { withValue } from '../model/value';
import { digestOf } from '../sources/digest';
import { DeployedDoc } from '../sources/objects/deployed-doc';
import { agreed, entriesAt, mapOf } from '../sources/objects/values';
import { sameText } from './file';
import { distinguishingPlace } from './graph/cluster-folder';
import type { Part } from './parts';

const OWNER_LABEL = /^(kustomize|helm)\.toolkit\.fluxcd\.io\/name(space)?$/;

/** Objects that can be deployed together. */
interface Environment {
  /** The folders, files or units that only this one has. Empty when the files form a single environment. */
  readonly places: readonly string[];
  readonly roots: readonly Node[];
  /** Whether a part is checked here. Others only lend their policies and exceptions. */
  readonly isHome: (part: Part) => boolean;
  /** The objects that have a copy, here or in another environment. */
  readonly copied: ReadonlySet<Node>;
}

interface Copy {
  readonly root: Node;
  readonly unit: Unit | undefined;
  /** The id of its unit, or else its file. */
  readonly path: string;
}

/**
 * A cluster holds one object of a name. Where the files hold differing copies of a policy, exception or
 * Namespace, the folders that tell the copies apart are taken for environments, each with its own workloads.
 * Equal copies count once.
 */
export function environmentsOf(parts: readonly Part[]): Environment[] {
  const all = withNamespacesMerged(
    parts.flatMap((part) => part.roots.map((root) => ({ root, unit: part.unit, path: placeOf(part) }))),
  );
  const namesakes = namesakesIn(all);
  const repeated = namesakes.map(lastInEachPlace);
  const numbers = numberPlaces(repeated.filter(differ));
  const numberOf = (path: string): number | undefined =>
    numbers.size === 0
      ? undefined
      : [path, ...foldersAbove(path)].map((place) => numbers.get(place)).find((found) => found !== undefined);
  const homes = new Map(unique(parts.map(placeOf)).map((path) => [path, numberOf(path)]));
  const copiesOfRepeated = new Set(namesakes.flat());
  const copied = new Set([...copiesOfRepeated].map(({ root }) => root));

  return Array.from({ length: Math.max(0, ...numbers.values()) + 1 }, (_, number) => {
    const livesHere = ({ path }: Pick<Copy, 'path'>): boolean => (homes.get(path) ?? number) === number;
    const chosen = new Set(repeated.map((copies) => copies.find(livesHere) ?? copies[0]));
    const belongs = (copy: Copy): boolean =>
      copiesOfRepeated.has(copy)
        ? chosen.has(copy)
        : livesHere(copy) || !copy.root.read(readWorkloads).some(isAlwaysEvaluated);
    return {
      places: [...numbers].flatMap(([place, own]) => (own === number ? [place] : [])),
      roots: withoutRepeats(all.filter(belongs)),
      copied,
      isHome: (part) => livesHere({ path: placeOf(part) }),
    };
  });
}

/** Whether the objects of a file sort into environments after an edit as they did before. */
export function sortsAlike(before: readonly Node[], after: readonly Node[]): boolean {
  const marksOf = (roots: readonly Node[]): string =>
    roots
      .map((root) => root.read(readIdentity)[0] ?? root.read(readWorkloads).some(isAlwaysEvaluated))
      .join('\n');
  return marksOf(before) === marksOf(after);
}

function placeOf({ unit, path }: Part): string {
  return unit?.id ?? path;
}

function namesakesIn(all: readonly Copy[]): Copy[][] {
  const named = groupBy(all, ({ root }) => root.read(readIdentity)[0]);
  named.delete(undefined);
  return [...named.values()].filter((copies) => copies.length > 1);
}

function differ(copies: readonly Copy[]): boolean {
  return unique(copies.map(({ root }) => root.read(readContent)[0])).length > 1;
}

/** Two overlays of one base often leave an object as it is. */
function withoutRepeats(copies: readonly Copy[]): Node[] {
  return [...groupBy(copies, ({ root }) => root.file.path).values()].flatMap((ofFile) => {
    const roots = ofFile.map(({ root }) => root);
    return ofFile.some(({ unit }) => unit !== ofFile[0].unit) ? uniqueBy(roots, sameText) : roots;
  });
}

/** Flux, Argo CD and one bundle may apply one Namespace to one cluster several times. It has for certain what they agree on. */
function withNamespacesMerged(all: Copy[]): Copy[] {
  const isSynced = ({ unit }: Copy): boolean => lineageOf(unit).some(isGitOps);
  const applierOf = (copy: Copy): Unit | 'synced' | undefined =>
    isSynced(copy) ? 'synced' : lineageOf(copy.unit).findLast(({ source }) => source === 'zarf');
  const applied = groupBy(
    all.filter(({ unit, root }) => unit && root.at('kind').value === 'Namespace'),
    applierOf,
  );
  applied.delete(undefined);
  const merged = new Map<Copy, Copy[]>();
  for (const copies of [...applied.values()].flatMap(namesakesIn).filter(differ)) {
    const [first] = copies as [Copy];
    const titles = unique(copies.map(({ unit }) => unit?.title)).join(' and ');
    const whyUnknown = new Unknown(`${titles} apply differing copies of this Namespace`, 'order');
    const value = copies
      .map(({ root }) => root.value ?? null)
      .reduce((a, b) => agreed(a, b, () => whyUnknown));
    const root = Node.root(new DeployedDoc({ value, from: first.root }, first.unit));
    for (const copy of copies) merged.set(copy, copy === first ? [{ ...first, root }] : []);
  }
  return merged.size === 0 ? all : all.flatMap((copy) => merged.get(copy) ?? copy);
}

/** Applying a file keeps the last of its copies. */
function lastInEachPlace(copies: readonly Copy[]): Copy[] {
  return uniqueBy(copies.toReversed(), ({ path }) => path).reverse();
}

function readIdentity(root: Node): string[] {
  return root.read(readWorkloads).flatMap(({ group, kind, namespace, name, pod }) => {
    const counts = !pod && (kind === 'Namespace' || isOwnedByEngine(root));
    // Templated names that read alike may well differ.
    const known = typeof name === 'string' && typeof root.at('metadata', 'name').value === 'string';
    return counts && known ? [[group, kind, display(namespace ?? ''), name].join('/')] : [];
  });
}

/** Without the labels by which Flux marks who applied it. */
function readContent({ value }: Node): string[] {
  const labels = entriesAt(value, 'metadata', 'labels').filter(([key]) => !OWNER_LABEL.test(key));
  return [digestOf(withValue(value, ['metadata', 'labels'], mapOf(labels)))];
}

/** Gives each place an environment that none of its rivals has, the same one for folders of the same name. */
function numberPlaces(rivals: readonly (readonly Copy[])[]): Map<string, number> {
  const numbers = new Map<string, number>();
  const byName = new Map<string, number>();
  for (const copies of rivals) {
    const paths = copies.map(({ path }) => path);
    const places = unique(paths.map((path) => distinguishingPlace(path, paths)));
    const taken = new Set(places.flatMap((place) => numbers.get(place) ?? []));
    const isKnownName = (place: string): number => Number(byName.has(baseName(place)));
    for (const place of places
      .filter((each) => !numbers.has(each))
      .sort((a, b) => isKnownName(b) - isKnownName(a))) {
      let number = byName.get(baseName(place)) ?? 0;
      while (taken.has(number)) number++;
      taken.add(number);
      numbers.set(place, number);
      if (!byName.has(baseName(place))) byName.set(baseName(place), number);
    }
  }
  return numbers;
}
