import type { Node } from '../../model/node';
import { baseName, folderOf } from '../../model/paths';
import type { Remote } from '../../model/remote';
import type { Unit } from '../../model/unit';
import { display, isUnknown, type Text } from '../../model/unknown';
import { asText, type Value } from '../../model/value';
import { digestOf } from '../digest';
import { manifestsIn, type Place } from '../files/manifests';
import { givenValues, typedAsSet, valuesInFile, type Layer } from '../helm/given-values';
import { installChart } from '../helm/install';
import { build } from '../kustomize/build';
import { LOOKS_REMOTE } from '../kustomize/remote-base';
import { changing, withDefaultNamespace } from '../objects/metadata';
import { chartRemote, fetched } from '../remotes';
import type { BuiltObject, Deployer, Expansion } from '../source';
import { idBelow } from '../unit';
import { componentsOf, fieldOf, flavoursOf, pathAt, type Component } from './components';
import { Variables } from './variables';

/** What a UDS bundle says of one of its packages. */
interface Bundled {
  /** Its item under `packages`. */
  readonly entry: Node;
  /** The variables of `uds-config.yaml`, by their names in upper case. */
  readonly configured: ReadonlyMap<string, Value>;
}

/** A package as something that a person deploys. It counts if no bundle or other package takes it in. */
export function readZarfPackages(root: Node): Deployer[] {
  if (root.at('kind').value !== 'ZarfPackageConfig' || baseName(root.file.path) !== 'zarf.yaml') return [];
  return [packageUnit(root, undefined, undefined)];
}

export function packageUnit(zarf: Node, parent: Unit | undefined, bundled: Bundled | undefined): Deployer {
  const title = `package ${zarf.at('metadata', 'name').string ?? baseName(folderOf(zarf.file.path))}`;
  const unit: Deployer = {
    id: parent ? idBelow(parent, zarf, title) : zarf.file.path,
    source: 'zarf',
    title,
    at: zarf,
    parent,
    expand(expansion) {
      expansion.claims.add(zarf.file.path);
      const chosen = bundled?.entry.at('flavor').string;
      const flavours = chosen === undefined ? flavoursOf(expansion.inputs, zarf) : [chosen];
      for (const flavour of flavours.length > 0 ? flavours : [undefined]) {
        const cluster = flavours.length > 1 ? flavour : undefined;
        const components = componentsOf(expansion, zarf, flavour).filter((each) => isDeployed(each, bundled));
        let after: string[] = [];
        for (const child of components.flatMap((each) => unitsOf(each, components, bundled))) {
          const name = cluster === undefined ? child.title : `${child.title} (${cluster})`;
          expansion.children.push({
            ...child,
            id: idBelow(unit, child.at, name),
            title: name,
            source: 'zarf',
            parent: unit,
            cluster,
            installer: 'helm',
            after,
          });
          after = [name];
        }
      }
      return [];
    },
  };
  return unit;
}

/** A bundle deploys an optional component only on request. */
function isDeployed({ node }: Component, bundled: Bundled | undefined): boolean {
  if (!bundled || node.at('required').value === true) return true;
  return bundled.entry
    .at('optionalComponents')
    .texts()
    .includes(node.at('name').string ?? '');
}

/** Zarf installs a component's charts first, and then its manifests. */
function unitsOf(
  component: Component,
  all: readonly Component[],
  bundled: Bundled | undefined,
): Pick<Deployer, 'title' | 'at' | 'namespace' | 'expand'>[] {
  const variablesIn = (expansion: Expansion): Variables =>
    new Variables(
      expansion,
      [...new Set(all.flatMap(({ packages }) => packages))],
      bundled?.configured ?? new Map(),
    );
  const describe = (
    entries: readonly Node[],
    noun: string,
    overrides?: Node,
  ): Pick<Deployer, 'title' | 'at' | 'namespace'> => ({
    title: `${noun} ${entries[0]?.at('name').string ?? ''}`,
    at: entries[0] ?? component.node,
    namespace:
      overrides?.at('namespace').text ??
      bundled?.entry.at('namespace').text ??
      fieldOf(entries, 'namespace')?.text,
  });
  const charts = component.charts.map((entries) => {
    const overrides = bundled?.entry.at(
      'overrides',
      component.node.at('name').string ?? '',
      entries[0]?.at('name').string ?? '',
    );
    const expand = (expansion: Expansion): BuiltObject[] =>
      chartObjects(expansion, entries, variablesIn(expansion), overrides, bundled);
    return { ...describe(entries, 'release', overrides), expand };
  });
  const manifests = component.manifests.map((entries) => ({
    ...describe(entries, 'manifests'),
    expand: (expansion: Expansion) => manifestObjects(expansion, entries, variablesIn(expansion)),
  }));
  return [...charts, ...manifests];
}

function namespaceIn({ unit }: Expansion, variables: Variables): Text | undefined {
  return unit.namespace === undefined ? undefined : asText(variables.filled(unit.namespace));
}

function manifestObjects(
  expansion: Expansion,
  entries: readonly Node[],
  variables: Variables,
): BuiltObject[] {
  const listed = (key: string): Node[] => entries.flatMap((entry) => entry.at(key).items());
  const files = listed('files').flatMap((at) =>
    at.string === undefined || LOOKS_REMOTE.test(at.string)
      ? expansion.miss({
          name: display(at.text ?? ''),
          at,
          reason: 'is not a file of the repository',
          cause: 'outside',
          digest: digestOf(at.value),
        })
      : manifestsIn(expansion, pathAt(at), at),
  );
  const built = listed('kustomizations').flatMap((at) =>
    LOOKS_REMOTE.test(at.string ?? '')
      ? build(expansion, { folder: `${folderOf(at.file.path)}/remote` }, { at, resources: [at.string ?? ''] })
      : build(expansion, { folder: pathAt(at) }, { at }),
  );
  return withDefaultNamespace(
    changing([...files, ...built], (object) => variables.filled(object)),
    namespaceIn(expansion, variables),
  );
}

function chartObjects(
  expansion: Expansion,
  entries: readonly Node[],
  variables: Variables,
  overrides: Node | undefined,
  bundled: Bundled | undefined,
): BuiltObject[] {
  const inFiles = (names: readonly Node[]): Layer[] =>
    names.flatMap((at) => valuesInFile(expansion, pathAt(at), at));
  const single = (entry: Node, value: Value | undefined): Layer[] => {
    const path = entry.at('path').string;
    return path === undefined || value === undefined || value === null
      ? []
      : [{ path, value: typeof value === 'string' ? typedAsSet(value) : value }];
  };
  const nameIn = (entry: Node): string => entry.at('name').string?.toUpperCase() ?? '';
  const given = givenValues([
    ...inFiles(entries.flatMap((entry) => entry.at('valuesFiles').items())),
    ...entries
      .flatMap((entry) => entry.at('variables').items())
      .flatMap((entry) => {
        const [path, value] = [entry.at('path').string, variables.variable(nameIn(entry))];
        // Zarf's own variables are strings.
        return path === undefined || value === undefined
          ? []
          : [{ path, value: typeof value === 'object' ? value : String(value) }];
      }),
    ...inFiles(overrides?.at('valuesFiles').items() ?? []),
    ...(overrides?.at('values').items() ?? []).flatMap((entry) => single(entry, entry.at('value').value)),
    ...(overrides?.at('variables').items() ?? []).flatMap((entry) =>
      single(entry, bundled?.configured.get(nameIn(entry)) ?? entry.at('default').value),
    ),
  ]);
  const values = { ...given, value: variables.filled(given.value) };
  const namespace = namespaceIn(expansion, variables);
  const written = [fieldOf(entries, 'releaseName'), entries[0]?.at('name')].find(
    (node) => (node?.text ?? '') !== '',
  );
  const name = asText(variables.filled(written?.text ?? '')) ?? '';
  const at = fieldOf(entries, 'localPath') ?? entries[0]?.at('name') ?? expansion.unit.at;
  const place =
    at.step === 'localPath'
      ? { folder: pathAt(at) }
      : remoteChart(expansion, entries, at, [values.value, name, namespace ?? null]);
  const objects = installChart(expansion, place, {
    at,
    name,
    namespace,
    values,
    placeholder: variables.placeholder,
  });
  return objects.flatMap((object) =>
    object.isValues ? [object] : changing([object], (value) => variables.filled(value)),
  );
}

function remoteChart(
  expansion: Expansion,
  entries: readonly Node[],
  at: Node,
  given: Value,
): Place | undefined {
  const [url, path] = [fieldOf(entries, 'url')?.text, fieldOf(entries, 'gitPath')?.string];
  const { value = '' } = fieldOf(entries, 'version') ?? {};
  const version = typeof value === 'object' ? (asText(value) ?? '') : String(value);
  const chart = fieldOf(entries, 'repoName')?.string ?? at.string ?? '';
  const [, repository, ref] = /^(.*\.git)(?:@(.+))?$/.exec(typeof url === 'string' ? url : '') ?? [];
  const remote: Remote | undefined =
    repository !== undefined && !isUnknown(version)
      ? { kind: 'git', url: repository, ref: { name: ref ?? version } }
      : chartRemote(url, display(url ?? '').startsWith('oci://') ? '' : chart, version);
  const otherwise = { name: `chart ${chart}`, reason: 'has an address that is filled in later' };
  return fetched(expansion, { at, remote, path: repository && path, chart, given, otherwise });
}
