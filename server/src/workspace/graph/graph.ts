import { sameItems } from '../../model/collections';
import type { SourceFile } from '../../model/document';
import { folderOf, foldersAbove } from '../../model/paths';
import { isGitOps, lineageOf } from '../../model/unit';
import { isSurelyInTests } from '../../sources/files/fixtures';
import { objectsOf } from '../../sources/objects/roots';
import type { Deployer } from '../../sources/source';
import { docsOf, isWorthParsing } from '../parsed';
import { clusterFolderOf } from './cluster-folder';
import type { World } from './expand';
import { ObjectIndex, type Whereabouts } from './object-index';
import { ranked, startsAmong } from './starts';
import { growTree, type Tree } from './tree';

/** An object that a unit reads may come from a unit that is expanded later, so one pass may not be enough. */
const MOST_PASSES = 6;

/** What is deployed, and by what. */
export interface Graph {
  readonly trees: readonly Tree[];
  /** The files that some unit deploys or builds with. */
  readonly claims: ReadonlySet<string>;
}

export interface Ground {
  /** The files that may start a unit, or be deployed as they are. */
  readonly files: readonly SourceFile[];
  topOf(path: string): string;
  worldOf(path: string): Omit<World, 'find' | 'findAll'>;
}

export function graphOf(ground: Ground): Graph {
  const all = startsAmong(ground.files);
  const starts = ranked(all, ground.topOf(all[0]?.at.file.path ?? ''));
  let graph = pass(starts, ground, new ObjectIndex(), true);
  for (let count = 1; count < MOST_PASSES; count++) {
    const units = graph.trees.flatMap((tree) => tree.units);
    if (units.every(({ asked }) => asked.kinds.size === 0)) break;
    graph = pass(starts, ground, indexOf(graph, ground), false);
    const again = graph.trees.flatMap((tree) => tree.units);
    if (sameItems(again, units)) break;
  }
  return graph;
}

function whereIs(path: string, ground: Ground): Whereabouts {
  return { start: path, clusterFolder: clusterFolderOf(path, ground.topOf(path)) };
}

function indexOf({ trees, claims }: Graph, ground: Ground): ObjectIndex {
  const index = new ObjectIndex();
  for (const { units, where } of trees)
    for (const { docs } of units) index.add(docs.flatMap(objectsOf), where);
  for (const file of ground.files)
    if (!claims.has(file.path) && isWorthParsing(file))
      index.add(docsOf(file).flatMap(objectsOf), whereIs(file.path, ground));
  return index;
}

function pass(starts: readonly Deployer[], ground: Ground, index: ObjectIndex, isGrowing: boolean): Graph {
  const trees = new Set<Tree>();
  const owners = new Map<string, Set<Tree>>();
  const startedIn = new Map<string, Tree[]>();
  const isClaimed = (path: string): boolean => [...(owners.get(path) ?? [])].some((tree) => trees.has(tree));
  const governed = new Set<string>();
  let mayBeAnywhere = false;

  for (const start of starts) {
    const { path } = start.at.file;
    if (isClaimed(path)) continue;
    if (!mayBeAnywhere && isLeftOut(start, governed, ground.topOf(path))) continue;
    const where = whereIs(path, ground);
    const world: World = {
      ...ground.worldOf(path),
      find: (kind, name, namespace) => index.find(kind, name, namespace, where),
      findAll: (kind) => index.findAll(kind, where),
    };
    const tree = growTree(start, where, world, isGrowing ? index : undefined);
    for (const claim of tree.claims) {
      for (const covered of startedIn.get(claim) ?? []) trees.delete(covered);
      owners.set(claim, (owners.get(claim) ?? new Set()).add(tree));
    }
    trees.add(tree);
    startedIn.set(path, [...(startedIn.get(path) ?? []), tree]);
    for (const folder of foldersGovernedBy(tree)) governed.add(folder);
    mayBeAnywhere ||= tree.units.some(({ expansion }) => expansion.unread.some(({ mayBeHere }) => mayBeHere));
  }
  const synced = new Set([...trees].filter((tree) => foldersGovernedBy(tree).length > 0));
  for (const tree of trees) {
    const repeatsSynced = [...tree.claims].some((path) =>
      [...(owners.get(path) ?? [])].some((owner) => synced.has(owner)),
    );
    if (!synced.has(tree) && repeatsSynced && isInTests(tree.start, ground)) trees.delete(tree);
  }
  const claims = new Set([...owners.keys()].filter(isClaimed));
  return {
    trees: [...trees].sort((a, b) => (a.start.id < b.start.id ? -1 : 1)),
    claims,
  };
}

function isInTests({ at: { file } }: Deployer, ground: Ground): boolean {
  return isSurelyInTests(file.path, ground.topOf(file.path));
}

/** The folders of the kustomizations that Flux or Argo CD builds. Nobody applies what is in them by hand. */
export function foldersGovernedBy({ units }: Pick<Tree, 'units'>): string[] {
  return units
    .filter(({ unit }) => lineageOf(unit).some(isGitOps))
    .flatMap(({ expansion }) => expansion.kustomizations.map(({ file }) => folderOf(file.path)));
}

/** Commenting an app out of the kustomization above it is how people switch it off. */
function isLeftOut({ at, source }: Deployer, governed: ReadonlySet<string>, top: string): boolean {
  if (source === 'helm' || source === 'zarf') return false;
  return foldersAbove(at.file.path).some((folder) => folder !== top && governed.has(folder));
}
