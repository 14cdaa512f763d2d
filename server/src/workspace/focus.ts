import { unique } from '../model/collections';
import type { Node } from '../model/node';
import { foldersAbove, isInside } from '../model/paths';
import { lineageOf, type Unit } from '../model/unit';
import type { DeployedUnit } from './deployed';
import { foldersGovernedBy } from './graph/graph';

/** The files that a command line asks about, where the rest of their repository is read with them. */
export interface NamedFiles {
  readonly named: ReadonlySet<string>;
  /** The same with those that they refer to, such as the base of an overlay. */
  readonly reached: ReadonlySet<string>;
}

/** The part of a workspace that is reported. */
export class Focus {
  /** Those that a named file declares, or that deploy one. */
  readonly units: readonly DeployedUnit[];
  private readonly takers: ReadonlySet<Unit>;
  private readonly declared = new Set<Unit | undefined>();

  constructor(
    private readonly files: NamedFiles,
    units: readonly DeployedUnit[],
  ) {
    const takers = units.filter((each) => filesOf(each).some((path) => files.named.has(path)));
    this.takers = new Set(takers.map(({ unit }) => unit));
    for (const { unit } of units)
      if (this.declared.has(unit.parent) || this.isNamed(unit.at, unit.parent)) this.declared.add(unit);
    this.units = units.filter(({ unit }) => this.declared.has(unit) || this.takers.has(unit));
  }

  has(node: Node): boolean {
    return this.declared.has(node.doc.unit) || this.isNamed(node, node.doc.unit);
  }

  /** Another overlay's copy of a base is not asked about. */
  private isNamed({ file: { path } }: Node, unit: Unit | undefined): boolean {
    const { named, reached } = this.files;
    return named.has(path) || (reached.has(path) && (!unit || this.takers.has(unit)));
  }
}

/** The tops of the repositories, as Flux or Argo CD sees them, in which one of them deploys a file or leaves it out. */
export function topsThatDeploy(units: readonly DeployedUnit[], paths: readonly string[]): string[] {
  const named = new Set(paths);
  const above = new Set(paths.flatMap(foldersAbove));
  const tops = new Map(units.map(({ unit, expansion }) => [unit as Unit, [...expansion.tops]]));
  return unique(
    units.flatMap((each) => {
      const own = lineageOf(each.unit).flatMap((unit) => tops.get(unit) ?? []);
      const governs = foldersGovernedBy({ units: [each] }).some(
        (folder) => above.has(folder) && own.some((top) => isInside(top, folder)),
      );
      return governs || filesOf(each).some((path) => named.has(path)) ? own : [];
    }),
  );
}

function filesOf({ expansion }: DeployedUnit): string[] {
  return [...expansion.claims, ...expansion.patchFiles, ...expansion.templates.keys()];
}
