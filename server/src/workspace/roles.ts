import type { SourceFile } from '../model/document';
import { perKey } from '../model/memo';
import type { Node } from '../model/node';
import { baseName, folderOf, foldersAbove } from '../model/paths';
import { holeInKeys } from '../model/value';
import { isKustomization, KUSTOMIZATION_NAMES } from '../sources/kustomize/kustomization';
import { objectsOf } from '../sources/objects/roots';
import { looksLikeConfig } from './config';
import type { Contents } from './contents';
import type { Fixtures } from './fixtures';
import { foldersGovernedBy, type Graph } from './graph/graph';
import { isTemplate, patchesNamedIn, startsIn } from './graph/starts';
import type { Layout } from './layout';
import { docsOf, isWorthParsing } from './parsed';

/**
 * `borrowed`: it takes part in verdicts and gets no findings, like a file under `policies` in the configuration.
 * `unread-config`: meant as a configuration, but under a name that is not read.
 * `unlisted`: a kustomization decides what is deployed from its folder, and leaves it out.
 */
export type Role = 'manifest' | 'config' | 'unread-config' | 'patch' | 'borrowed' | 'fixture' | 'unlisted';

/** A file or folder that a kustomization would have to list. */
export interface MissingEntry {
  readonly kustomization: Node;
  readonly path: string;
}

const NAMED_LIKE_PATCH = /(^|[-_./])patch(es)?([-_.][^/]*|\/[^/]*)$/i;

/** What each file is to the repository, given what the graph deploys. */
export class Roles {
  private readonly names = new Map<string, ReadonlySet<string>>();
  private readonly kustomizationIn = perKey((folder) => this.readKustomization(folder));
  private readonly patches: ReadonlySet<string>;
  private readonly governed: ReadonlySet<string>;
  private readonly foldersInUse: ReadonlySet<string>;
  private readonly started: ReadonlySet<string>;

  constructor(
    private readonly contents: Contents,
    private readonly layout: Layout,
    private readonly graph: Graph,
    files: readonly SourceFile[],
    private readonly fixtures: Fixtures,
    private readonly topOf: (path: string) => string,
  ) {
    const units = graph.trees.flatMap((tree) => tree.units);
    const deployed = new Set(units.flatMap(({ docs }) => docs.map(({ file }) => file.path)));
    const patches = [
      ...units.flatMap(({ expansion }) => [...expansion.patchFiles]),
      ...files.flatMap(patchesNamedIn),
    ];
    this.patches = new Set(patches.filter((path) => !deployed.has(path)));
    this.governed = new Set(graph.trees.flatMap(foldersGovernedBy));
    this.foldersInUse = new Set([...graph.claims].map(folderOf));
    this.started = new Set(graph.trees.map(({ start }) => start.at.file.path));
  }

  roleOf(source: SourceFile): Role {
    const { path } = source;
    if (this.layout.isConfig(path)) return 'config';
    if (this.patches.has(path)) return 'patch';
    if (this.fixtures.peersOf(path) && !this.graph.claims.has(path)) return 'fixture';
    if (this.layout.borrowersOf(path).length > 0 || this.layout.isExcluded(path)) return 'borrowed';
    if (looksLikeConfig(source)) return 'unread-config';
    const kustomization = this.governorOf(source);
    if (!kustomization) return this.isPatchForOthers(source) ? 'patch' : 'manifest';
    return NAMED_LIKE_PATCH.test(path.slice(folderOf(kustomization.file.path).length)) ? 'patch' : 'unlisted';
  }

  /** A repository of bases holds patches that only the kustomizations of other repositories name. */
  private isPatchForOthers(source: SourceFile): boolean {
    const { path } = source;
    if (this.graph.claims.has(path) || source.stored || !NAMED_LIKE_PATCH.test(path)) return false;
    return !isTemplate(this.contents, path) && objectsIn(source).some(isPartOfWorkload);
  }

  /** Undefined where the whole app is switched off, so that no one entry is missing. */
  missingEntryOf(source: SourceFile): MissingEntry | undefined {
    const own = this.governorOf(source);
    if (!own) return undefined;
    if (this.graph.claims.has(own.file.path)) return { kustomization: own, path: source.path };
    const folder = folderOf(own.file.path);
    const above = this.kustomizationIn(folderOf(folder));
    const isForgotten =
      above && this.graph.claims.has(above.file.path) && !above.file.text.includes(baseName(folder));
    return isForgotten && own.at('kind').value !== 'Component'
      ? { kustomization: above, path: folder }
      : undefined;
  }

  /** The kustomization that decides whether the file is deployed, where nothing does deploy it. */
  private governorOf(source: SourceFile): Node | undefined {
    const { path } = source;
    if (this.graph.claims.has(path) || this.started.has(path) || source.stored) return undefined;
    const own = folderOf(path);
    for (const folder of foldersAbove(path)) {
      const kustomization = this.kustomizationIn(folder);
      if (!kustomization || kustomization.file.path === path) continue;
      const isItsBusiness =
        folder === own ||
        this.foldersInUse.has(own) ||
        NAMED_LIKE_PATCH.test(path.slice(folder.length)) ||
        this.isNamesake(source, kustomization) ||
        (this.governed.has(folder) && folder !== this.topOf(path));
      return isItsBusiness && holdsObjects(source) ? kustomization : undefined;
    }
    return undefined;
  }

  /** A file that names one of the kustomization's own objects is a patch that was switched off. */
  private isNamesake(source: SourceFile, { file }: Node): boolean {
    const names = this.namesBuiltBy(file.path);
    return objectsIn(source).some((object) => names.has(kindAndNameOf(object)));
  }

  private namesBuiltBy(path: string): ReadonlySet<string> {
    let names = this.names.get(path);
    if (!names) {
      const builders = this.graph.trees.flatMap(({ units }) =>
        units.filter(({ expansion }) => expansion.claims.has(path)),
      );
      names = new Set(builders.flatMap(({ docs }) => docs.map(({ built }) => kindAndNameOf(built.from))));
      this.names.set(path, names);
    }
    return names;
  }

  private readKustomization(folder: string): Node | undefined {
    const source = KUSTOMIZATION_NAMES.map((name) => this.contents.sources.get(`${folder}/${name}`)).find(
      Boolean,
    );
    if (!source || this.layout.isExcluded(source.path)) return undefined;
    const docs = docsOf(source);
    // What a broken one lists is not known.
    if (docs.some(({ problems }) => problems.length > 0)) return undefined;
    return docs.flatMap(objectsOf).find(isKustomization);
  }
}

function kindAndNameOf(object: Node): string {
  return `${object.at('kind').string}/${object.at('metadata', 'name').string}`;
}

/** The API server takes none of these kinds without a selector. */
function isPartOfWorkload(object: Node): boolean {
  const spec = object.at('spec');
  return (
    /^(Deployment|DaemonSet|StatefulSet)$/.test(object.at('kind').string ?? '') &&
    ![object, spec].some(({ value }) => holeInKeys(value)) &&
    spec.at('selector').value === undefined
  );
}

function objectsIn(source: SourceFile): Node[] {
  return isWorthParsing(source) ? docsOf(source).flatMap(objectsOf) : [];
}

function holdsObjects(source: SourceFile): boolean {
  if (baseName(source.path) === 'Chart.yaml' || startsIn(source).some((unit) => unit.source === 'zarf'))
    return false;
  return objectsIn(source).some(
    (object) => object.at('apiVersion').isSet && object.at('kind').isSet && !isKustomization(object),
  );
}
