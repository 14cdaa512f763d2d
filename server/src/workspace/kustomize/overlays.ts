import type { Node } from '../../model/node';
import { baseName, folderOf, resolvePath } from '../../model/paths';
import { changesOf, UNREADABLE, type Change } from './changes';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export function isKustomizationName(path: string): boolean {
  return KUSTOMIZATION_NAMES.includes(baseName(path));
}

export interface Kustomization {
  readonly folder: string;
  readonly node: Node;
  /** Those that come before its namespace, names and labels, and those that come after. */
  readonly changes: { readonly early: readonly Change[]; readonly late: readonly Change[] };
  /** The other files that it takes them from. */
  readonly patchFiles: readonly string[];
}

/** A kustomization that no other one includes: what somebody deploys. */
export interface Overlay {
  readonly folder: string;
  /** Each resource file, with the kustomizations that it passes through, innermost first. */
  readonly resources: readonly { readonly path: string; readonly through: readonly Kustomization[] }[];
  /** Itself and all that it includes. */
  readonly parts: readonly Kustomization[];
}

/** Far above real use; bases that include each other many times over would otherwise multiply. */
const MOST_PARTS = 2000;

/** `readAll` gives the documents of a file, and none if the workspace lacks it. */
export function readKustomization(node: Node, readAll: (path: string) => readonly Node[]): Kustomization {
  const folder = folderOf(node.file.path);
  const patchFiles: string[] = [];
  const changes = changesOf(node, (name) => {
    const path = resolvePath(folder, name);
    patchFiles.push(path);
    return readAll(path);
  });
  return { folder, node, changes, patchFiles };
}

/** The paths that it lists under these keys. */
function listed({ folder, node }: Kustomization, ...keys: readonly string[]): string[] {
  return keys
    .flatMap((key) => node.at(key).items())
    .flatMap(({ string }) => (string ? [resolvePath(folder, string)] : []));
}

export function findOverlays(kustomizations: readonly Kustomization[]): Overlay[] {
  const byFolder = new Map(kustomizations.map((kustomization) => [kustomization.folder, kustomization]));
  const included = new Set(
    kustomizations.flatMap((each) => listed(each, 'resources', 'bases', 'components')),
  );
  return kustomizations
    .filter(({ folder, node }) => !included.has(folder) && node.at('kind').string !== 'Component')
    .map((top) => {
      const parts: Kustomization[] = [];
      const resources: Overlay['resources'][number][] = [];
      /** Gathers its files, and gives the kustomizations that change what was gathered before it. */
      const visit = (
        current: Kustomization,
        outer: readonly Kustomization[],
        users: readonly Kustomization[],
      ): Kustomization[] => {
        if (users.includes(current) || parts.push(current) > MOST_PARTS) return [];
        // A component changes all that its user has gathered so far, so the later ones are needed first.
        let steps = [current];
        for (const folder of listed(current, 'components').reverse()) {
          const component = byFolder.get(folder) ?? absentComponent(current);
          steps = [...visit(component, [...steps, ...outer], [current, ...users]), ...steps];
        }
        const through = [...steps, ...outer];
        for (const path of listed(current, 'resources', 'bases')) {
          const base = byFolder.get(path);
          if (base) visit(base, through, [current, ...users]);
          else resources.push({ path, through });
        }
        return steps;
      };
      visit(top, [], []);
      return { folder: top.folder, resources, parts };
    });
}

/** One that is remote, or outside the paths that were read. */
function absentComponent({ folder, node }: Kustomization): Kustomization {
  return { folder, node: node.at('components'), changes: { early: [], late: [UNREADABLE] }, patchFiles: [] };
}
