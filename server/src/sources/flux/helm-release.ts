import { Node } from '../../model/node';
import { folderOf, resolvePath } from '../../model/paths';
import { resourceAt, type Resource } from '../../model/resource';
import { concat, display, isUnknown, type Text } from '../../model/unknown';
import { isMap, type ValueMap } from '../../model/value';
import { readDocs } from '../../text/read';
import { decidedBy, sha256 } from '../digest';
import type { Place } from '../files/manifests';
import { givenValues, typedAsSet, valuesInFile, type Layer } from '../helm/given-values';
import { installChart } from '../helm/install';
import { build } from '../kustomize/build';
import { withDefaultNamespace } from '../objects/metadata';
import { withSecretsHidden } from '../objects/secrets';
import type { BuiltObject, Deployer, Expansion } from '../source';
import { decisive, fluxUnit, withFluxMetadata } from './kustomization';
import { chartOfRelease } from './source-objects';
import { storeOf } from './stores';

const LONGEST_NAME = 53;

export function readHelmReleases(root: Node): Deployer[] {
  const resource = resourceAt(root, 'helm.toolkit.fluxcd.io', 'HelmRelease');
  if (!resource) return [];
  const namespace = root.at('spec', 'targetNamespace').text ?? resource.namespace;
  return [
    {
      ...fluxUnit(resource),
      namespace,
      installer: 'helm',
      expand: (expansion) => released(expansion, resource, namespace),
    },
  ];
}

function released(expansion: Expansion, resource: Resource, namespace: Text | undefined): BuiltObject[] {
  const spec = resource.node.at('spec');
  const layers = layersOf(expansion, resource);
  const given = [decisive(spec), givenValues(layers).value, resource.name, namespace ?? null];
  const { place, at, spec: template } = chartOfRelease(expansion, resource.node, resource.namespace, given);
  const values = givenValues([
    ...(place && template ? chartValuesFiles(expansion, place, template) : []),
    ...layers,
  ]);
  const name = releaseName(resource);
  const ownValues = template?.at('valuesFiles').isSet ? 'replaced' : undefined;
  const objects = installChart(expansion, place, {
    at,
    name,
    namespace,
    values,
    ownValues,
    leavesNamespace: true,
  });
  const changed = spec
    .at('postRenderers')
    .items()
    .reduce((all, renderer) => postRendered(expansion, all, renderer.at('kustomize')), objects);
  return withFluxMetadata(withDefaultNamespace(changed, namespace), resource, 'helm.toolkit.fluxcd.io');
}

function postRendered(expansion: Expansion, all: readonly BuiltObject[], settings: Node): BuiltObject[] {
  const objects = all.filter(({ isValues }) => !isValues);
  if (objects.length === 0) return [...all];
  const edits: ValueMap = isMap(settings.value) ? settings.value : { patches: [settings.value ?? null] };
  const place = { folder: `${folderOf(settings.file.path)}/post-renderer` };
  return [
    ...build(expansion, place, { at: settings, edits, objects }),
    ...all.filter(({ isValues }) => isValues),
  ];
}

/** `valuesFrom` in order, then `values`. A `targetPath` wins over both. */
function layersOf(expansion: Expansion, { node, namespace }: Resource): Layer[] {
  const layers = node
    .at('spec', 'valuesFrom')
    .items()
    .flatMap((reference): Layer[] => {
      if (isUnknown(reference.value)) return [reference.value.opaque];
      const store = storeOf(expansion, reference, namespace);
      const key = reference.at('valuesKey').string ?? 'values.yaml';
      const entry = store?.entries.get(key);
      const text = entry?.text ?? store?.more;
      if (!store || text === undefined) return [];
      const path = reference.at('targetPath').string;
      if (path !== undefined) {
        const value = isUnknown(text)
          ? text
          : /^(["']).*\1$/s.test(text)
            ? text.slice(1, -1)
            : typedAsSet(text);
        return [{ path, value: store.isSecret ? withSecretsHidden(value, store.title) : value }];
      }
      if (isUnknown(text) && (text.shape?.length ?? 0) < 2) {
        const reason = entry ? 'is encrypted or filled in later' : 'is not in the files';
        expansion.miss({
          name: `the values in ${store.title}`,
          at: reference,
          reason,
          cause: 'outside',
          digest: display(text),
          isValues: true,
        });
        return [decidedBy(`the values in ${store.title} may set it, which ${reason}`, text)];
      }
      const written =
        entry?.node?.embedded() ??
        readDocs({ path: '<values>', text: display(text) }).map((doc) => Node.root(doc));
      return written.map((root) =>
        store.isSecret ? root.withValue(withSecretsHidden(root.value ?? null, store.title)) : root,
      );
    });
  const isSingle = (layer: Layer): boolean => !(layer instanceof Node) && !isUnknown(layer);
  return [
    ...layers.filter((layer) => !isSingle(layer)),
    node.at('spec', 'values'),
    ...layers.filter(isSingle),
  ];
}

/** These take the place of the chart's own values. In a git source, their paths start at its top. */
function chartValuesFiles(expansion: Expansion, { folder, top = folder }: Place, spec: Node): Layer[] {
  return spec
    .at('valuesFiles')
    .items()
    .flatMap((name) => {
      const paths = [top, folder].map((base) => resolvePath(base, `./${name.string ?? ''}`));
      const path = paths.find((each) => expansion.inputs.file(each));
      if (path === undefined && spec.at('ignoreMissingValuesFiles').value === true) return [];
      return valuesInFile(expansion, path ?? paths[0] ?? '', name);
    });
}

function releaseName({ node, name }: Resource): Text {
  const target = node.at('spec', 'targetNamespace').text;
  const text =
    node.at('spec', 'releaseName').text ?? (target === undefined ? name : concat(target, '-', name));
  if (isUnknown(text)) return text;
  return text.length > LONGEST_NAME
    ? `${text.slice(0, LONGEST_NAME - 13)}-${sha256(text).slice(0, 12)}`
    : text;
}
