import { unique } from '../../model/collections';
import { perObject } from '../../model/memo';
import { isGitOps, lineageOf, type Unread } from '../../model/unit';
import { digestOf } from '../../sources/digest';
import { objectsOf } from '../../sources/objects/roots';
import type { Deployer } from '../../sources/source';
import { expand, type Expanded, type World } from './expand';
import type { ObjectIndex, Whereabouts } from './object-index';

const MOST_DEPTH = 20;
const MOST_UNITS = 20_000;
/** A cluster holds one object of a name, so these overwrite each other. */
const MOST_COPIES = 50;

/** A unit that nothing else deploys, and all that it deploys. */
export interface Tree {
  readonly start: Deployer;
  readonly where: Whereabouts;
  /** Each unit stands after the one that deploys it. */
  readonly units: readonly Expanded[];
  readonly claims: ReadonlySet<string>;
  /** The units that lie past a limit. */
  readonly cutOff: readonly Unread[];
}

/** `growing` gets each unit's objects before the units among them ask for any. */
export function growTree(start: Deployer, where: Whereabouts, world: World, growing?: ObjectIndex): Tree {
  const units: Expanded[] = [];
  const cutOff: Unread[] = [];
  const queue = [start];
  const seen = new Set<string>();
  // Units that deploy each other's folders would otherwise be expanded along every path between them.
  const isNew = (unit: Deployer): boolean => {
    if (!unit.at.at('spec').isSet) return true;
    return !seen.has(identityOf(unit)) && Boolean(seen.add(identityOf(unit)));
  };
  const copies = new Map<string, number>();
  for (const unit of queue) {
    const copy = unit.at.at('spec').isSet ? (copies.get(nameOf(unit)) ?? 0) + 1 : 0;
    if (copy > 0) copies.set(nameOf(unit), copy);
    const limit =
      (lineageOf(unit).length > MOST_DEPTH && `${MOST_DEPTH} units inside each other`) ||
      (copy > MOST_COPIES && `${MOST_COPIES} differing copies of one unit`) ||
      (units.length >= MOST_UNITS && `${MOST_UNITS} units`);
    if (limit !== false) {
      const reason = `is past the limit of ${limit}`;
      cutOff.push({ name: unit.title, at: unit.at, reason, cause: 'local', digest: unit.title, unit });
      continue;
    }
    const expanded = expand(unit, world);
    units.push(expanded);
    growing?.add(expanded.docs.flatMap(objectsOf), where);
    queue.push(...expanded.children.filter((child) => !deploysItself(child) && isNew(child)));
  }
  const kept = withoutBootstrap(units);
  const claims = new Set(kept.flatMap(({ expansion }) => [...expansion.claims, ...expansion.patchFiles]));
  return { start, where, units: kept, claims, cutOff };
}

/** Equal for two objects of one name in one cluster. */
const nameOf = perObject((unit: Deployer): string =>
  JSON.stringify([unit.title, unique(lineageOf(unit).flatMap(({ cluster }) => cluster ?? []))]),
);

/** Equal for two copies of one object in one cluster. */
const identityOf = perObject((unit: Deployer): string => digestOf(nameOf(unit), unit.at.at('spec').value));

/** Flux's root Kustomization and an app of apps are among their own objects. */
function deploysItself(unit: Deployer): boolean {
  const name = unit.at.at('metadata', 'name').value;
  return (
    isGitOps(unit) &&
    lineageOf(unit.parent).some(
      ({ source, title, at }) =>
        source === unit.source &&
        // As written, it may lack the namespace that it is deployed with.
        (title === unit.title || (isSameText(at, unit.at) && at.at('metadata', 'name').value === name)),
    )
  );
}

function isSameText(a: Deployer['at'], b: Deployer['at']): boolean {
  return (
    a.file.path === b.file.path &&
    a.span().start === b.span().start &&
    a.at('kind').value === b.at('kind').value
  );
}

/** An overlay that is applied once, to start a unit which then deploys that overlay too, counts only there. */
function withoutBootstrap(units: readonly Expanded[]): readonly Expanded[] {
  const [first, ...rest] = units;
  if (!first || isGitOps(first.unit)) return units;
  const { path } = first.unit.at.file;
  const heir = rest.find(
    ({ unit, expansion }) => unit.source !== first.unit.source && expansion.claims.has(path),
  );
  if (!heir) return units;
  const top = lineageOf(heir.unit).at(-2);
  return rest.filter(({ unit }) => lineageOf(unit).some((each) => each === top));
}
