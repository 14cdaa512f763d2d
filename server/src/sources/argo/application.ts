import { uniqueBy } from '../../model/collections';
import type { Node } from '../../model/node';
import { baseName, relativePath } from '../../model/paths';
import { withoutCredentials } from '../../model/remote';
import { resourceAt, type Resource } from '../../model/resource';
import { display, type Text } from '../../model/unknown';
import { get, type Value } from '../../model/value';
import { digestOf } from '../digest';
import { describePlace, manifestsIn, type Place } from '../files/manifests';
import { matchesFlatGlob } from '../glob';
import { mergeValues } from '../helm/merge';
import { build } from '../kustomize/build';
import { kustomizationFileIn } from '../kustomize/kustomization';
import { withHoles } from '../kustomize/overlay';
import { nameOf, namespaceOf, typeOf, withDefaultNamespace } from '../objects/metadata';
import type { BuiltObject, Deployer, Expansion } from '../source';
import { declaredBy, OWN_CLUSTER } from '../unit';
import { helmObjects } from './helm';
import { kustomizeEdits } from './kustomize';
import { folderOfSource } from './repository';

const OWN_SERVER = /^https:\/\/kubernetes\.default\.svc(\.cluster\.local)?(:443)?\/?$/;

export function readApplications(root: Node): Deployer[] {
  const resource = resourceAt(root, 'argoproj.io', 'Application');
  if (!resource) return [];
  const destination = root.at('spec', 'destination');
  const namespace = destination.at('namespace').text;
  const server = destination.at('server').string;
  const cluster =
    destination.at('name').string ??
    (server &&
      (OWN_SERVER.test(server)
        ? OWN_CLUSTER
        : withoutCredentials(server)
            .replace(/^\w+:\/\//, '')
            .replaceAll('/', '-')));
  const expand = (expansion: Expansion): BuiltObject[] =>
    synced(expansion, resource, namespace === '' ? undefined : namespace);
  return [
    {
      ...declaredBy(resource),
      source: 'argo',
      namespace,
      cluster: cluster || undefined,
      installer: 'argo',
      expand,
    },
  ];
}

function synced(expansion: Expansion, application: Resource, namespace: Text | undefined): BuiltObject[] {
  const spec = application.node.at('spec');
  const several = spec.at('sources').items();
  const sources = several.length > 0 ? several : [spec.at('source')];
  const all = withDefaultNamespace(
    sources.flatMap((source) => objectsOf(expansion, application, source, sources)),
    namespace,
  );
  const idOf = ({ value }: BuiltObject): unknown =>
    typeof nameOf(value) === 'string' && nameOf(value) !== ''
      ? [
          typeOf(value).group,
          typeOf(value).kind,
          display(namespaceOf(value) ?? ''),
          display(nameOf(value)),
        ].join('/')
      : value;
  // Of two sources that have one object, the last wins.
  const objects = several.length > 1 ? uniqueBy(all.toReversed(), idOf).reverse() : all;
  const isSkipped = ({ value }: BuiltObject): boolean =>
    get(value, 'metadata', 'annotations', 'argocd.argoproj.io/hook') === 'Skip';
  return [
    ...managedNamespace(spec.at('syncPolicy'), namespace, objects),
    ...objects.filter((object) => !isSkipped(object)),
  ];
}

function objectsOf(
  expansion: Expansion,
  application: Resource,
  written: Node,
  sources: readonly Node[],
): BuiltObject[] {
  if (written.at('ref').isSet && !written.at('path').isSet && !written.at('chart').isSet) return [];
  const isChart = written.at('chart').isSet || written.at('repoURL').string?.startsWith('oci://') === true;
  if (isChart) return helmObjects(expansion, application, written, sources, undefined);
  const at = written.at('path').isSet ? written.at('path') : written;
  const path = written.at('path').text ?? '.';
  const given = [written.value ?? null, expansion.unit.namespace ?? null, application.name];
  const place = folderOfSource(expansion, written, { at, path, chart: baseName(display(path)), given });
  if (!place) return [];
  const source = withOverrides(expansion, written, place, application);
  const { inputs } = expansion;
  if (source.at('plugin').isSet) {
    const files = inputs.list(place.folder).map((each) => inputs.file(each)?.text ?? each);
    expansion.miss({
      name: `the plugin of ${expansion.unit.title}`,
      at,
      reason: 'is a program that Carveout does not start',
      cause: 'outside',
      digest: digestOf(given, files),
      mayBeHere: true,
    });
    return [];
  }
  const isDirectory = source.at('directory').isSet;
  if (!isDirectory && !source.at('kustomize').isSet && inputs.file(`${place.folder}/Chart.yaml`))
    return helmObjects(expansion, application, source, sources, place);
  expansion.builds.push(describePlace(place));
  if (!isDirectory && kustomizationFileIn(inputs, place.folder) !== undefined)
    return withHoles(build(expansion, place, { at, edits: kustomizeEdits(source.at('kustomize')) }));
  return directory(expansion, place, source.at('directory'), at);
}

/** Files beside the manifests may override the Application's source. */
function withOverrides({ inputs }: Expansion, source: Node, { folder }: Place, { name }: Resource): Node {
  const overrides = ['', `-${display(name)}`].flatMap((suffix) =>
    inputs.docs(`${folder}/.argocd-source${suffix}.yaml`),
  );
  if (overrides.length === 0) return source;
  return source.withValue(
    overrides.reduce<Value>((value, doc) => mergeValues(value, doc.value), source.value ?? {}),
  );
}

function directory(
  expansion: Expansion,
  { folder, foreignAt }: Place,
  options: Node,
  at: Node,
): BuiltObject[] {
  const [include, exclude] = [options.at('include').string, options.at('exclude').string];
  const { inputs } = expansion;
  return inputs.list(folder).flatMap((path) => {
    const name = relativePath(folder, path);
    if (!/\.(ya?ml|json|jsonnet)$/.test(name) || (name.includes('/') && options.at('recurse').value !== true))
      return [];
    if ((exclude && matchesFlatGlob(name, exclude)) || (include && !matchesFlatGlob(name, include))) {
      expansion.claims.add(path);
      return [];
    }
    const text = inputs.file(path)?.text ?? '';
    if (name.endsWith('.jsonnet'))
      return expansion.miss({
        name,
        at,
        reason: 'is Jsonnet, and Carveout does not evaluate that',
        cause: 'outside',
        digest: digestOf(
          inputs.list(folder).map((each) => (each.endsWith('sonnet') ? (inputs.file(each)?.text ?? '') : '')),
        ),
      });
    if (text.includes('+argocd:skip-file-rendering')) return [];
    return manifestsIn(expansion, path, at, foreignAt).filter(({ value }) => typeOf(value).kind !== '');
  });
}

/** A Namespace among the manifests wins over `managedNamespaceMetadata`. */
function managedNamespace(
  policy: Node,
  name: Text | undefined,
  objects: readonly BuiltObject[],
): BuiltObject[] {
  const from = policy.at('managedNamespaceMetadata');
  const isWritten = objects.some(({ value }) => typeOf(value).kind === 'Namespace' && nameOf(value) === name);
  if (
    !from.isSet ||
    name === undefined ||
    isWritten ||
    !policy.at('syncOptions').texts().includes('CreateNamespace=true')
  )
    return [];
  const metadata = {
    name,
    labels: from.at('labels').value ?? null,
    annotations: from.at('annotations').value ?? null,
  };
  return [
    { value: { apiVersion: 'v1', kind: 'Namespace', metadata }, from, isForeign: true, values: [from] },
  ];
}
