import type { Node } from '../../model/node';
import { baseName, folderOf, resolvePath } from '../../model/paths';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export function isKustomizationName(path: string): boolean {
  return KUSTOMIZATION_NAMES.includes(baseName(path));
}

export interface Patch {
  /** A partial object, or a list of JSON Patch operations. */
  readonly body: Node;
  readonly target: Node;
}

export interface Kustomization {
  readonly folder: string;
  readonly node: Node;
  readonly patches: readonly Patch[];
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

export function readKustomization(node: Node, readAll: (path: string) => readonly Node[]): Kustomization {
  const folder = folderOf(node.file.path);
  const entries = ['patches', 'patchesStrategicMerge', 'patchesJson6902'].flatMap((key) =>
    node.at(key).items(),
  );
  const patches = entries.flatMap((entry) => {
    const inline = entry.string?.includes('\n') ? entry : entry.at('patch');
    const path = entry.string ?? entry.at('path').string;
    const bodies =
      inline.string === undefined ? (path ? readAll(resolvePath(folder, path)) : []) : inline.embedded();
    return bodies.map((body) => ({ body, target: entry.at('target') }));
  });
  return { folder, node, patches };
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
      const visit = (current: Kustomization, outer: readonly Kustomization[]): void => {
        if (outer.includes(current) || parts.push(current) > MOST_PARTS) return;
        // A component changes what its user has gathered.
        const components = listed(current, 'components').flatMap((folder) => byFolder.get(folder) ?? []);
        const through = [...components, current, ...outer];
        for (const component of components) visit(component, [current, ...outer]);
        for (const path of listed(current, 'resources', 'bases')) {
          const base = byFolder.get(path);
          if (base) visit(base, through);
          else resources.push({ path, through });
        }
      };
      visit(top, []);
      return { folder: top.folder, resources, parts };
    });
}
