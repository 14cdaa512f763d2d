import type { Node } from '../../model/node';
import { baseName, folderOf, isInside, resolvePath } from '../../model/paths';
import type { Resource } from '../../model/resource';
import { display, isUnknown, type Text } from '../../model/unknown';
import type { Value } from '../../model/value';
import { decidedBy, digestOf } from '../digest';
import type { Place } from '../files/manifests';
import { matchesGlob } from '../glob';
import { givenValues, typedAsSet, valuesInFile, type Layer } from '../helm/given-values';
import { installChart } from '../helm/install';
import { chartRemote, fetched } from '../remotes';
import type { BuiltObject, Expansion } from '../source';
import { folderOfSource } from './repository';

/** One Helm source of an Application. `local` is its chart's folder, if that is in a git repository. */
export function helmObjects(
  expansion: Expansion,
  application: Resource,
  source: Node,
  sources: readonly Node[],
  local: Place | undefined,
): BuiltObject[] {
  const helm = source.at('helm');
  const at = ['chart', 'path', 'repoURL'].map((key) => source.at(key)).find(({ isSet }) => isSet) ?? source;
  const name = helm.at('releaseName').text ?? application.name;
  const namespace = helm.at('namespace').text ?? expansion.unit.namespace;
  const files = helm.at('valueFiles').items();
  const referenced = new Map(
    files
      .filter(({ string }) => string?.startsWith('$'))
      .map((file) => [file, fromOtherSource(expansion, file, sources, helm)]),
  );
  // Argo CD ignores `values` where there is a `valuesObject`.
  const inline = helm.at('valuesObject').isSet ? [helm.at('valuesObject')] : inlineValues(helm.at('values'));
  const parameters = helm
    .at('parameters')
    .items()
    .map((parameter) => parameterLayer(parameter, application.name, namespace));
  const given = [
    source.value ?? null,
    givenValues([...referenced.values()].flat()).value,
    name,
    namespace ?? null,
  ];
  const place = local ?? remoteChart(expansion, source, at, given);
  const fromFiles = files.flatMap(
    (file) => referenced.get(file) ?? (place ? besideChart(expansion, file, place, helm) : []),
  );
  const byFile = helm
    .at('fileParameters')
    .items()
    .map((parameter) => ({
      path: parameter.at('name').string ?? '',
      value:
        (place &&
          expansion.inputs.file(resolvePath(place.folder, parameter.at('path').string ?? ''))?.text) ??
        decidedBy('its file was not read', parameter.value),
    }));
  const values = givenValues([...fromFiles, ...inline, ...parameters, ...byFile]);
  return installChart(expansion, place, { at, name, namespace, values });
}

function remoteChart(expansion: Expansion, source: Node, at: Node, given: Value): Place | undefined {
  const url = source.at('repoURL').text;
  const chart = source.at('chart').text ?? baseName(display(url ?? ''));
  const { value: revision = '', text } = source.at('targetRevision');
  const version =
    typeof revision === 'number' ? String(revision) : text === '*' || text === 'HEAD' ? '' : text;
  // With its scheme, an OCI address names the chart itself.
  const isWhole = typeof url === 'string' && url.startsWith('oci://') && url.endsWith(`/${display(chart)}`);
  return fetched(expansion, {
    at,
    chart: display(chart),
    given,
    remote: chartRemote(url, isWhole ? '' : chart, version),
    otherwise: { name: `chart ${display(chart)}`, reason: 'has an address that is filled in later' },
  });
}

function inlineValues(values: Node): Layer[] {
  return isUnknown(values.value) && (values.value.shape?.length ?? 0) < 2
    ? [values.value.opaque]
    : values.embedded();
}

/** `$values/path` starts at the top of the source whose `ref` is `values`. */
function fromOtherSource(expansion: Expansion, file: Node, sources: readonly Node[], helm: Node): Layer[] {
  const [, ref, path = ''] = /^\$([^/]+)\/(.*)/.exec(file.string ?? '') ?? [];
  const source = sources.find((each) => each.at('ref').value === ref);
  const isOptional = helm.at('ignoreMissingValueFiles').value === true;
  // The folder of an optional file may be absent too.
  const anchor =
    isOptional || path.includes('*') ? (/^[^/*]+(?=\/)/.exec(path)?.[0] ?? '.') : folderOf(path) || '.';
  const place =
    source &&
    folderOfSource(expansion, source, { at: file, path: anchor, given: [source.value ?? null, path] });
  if (place?.top === undefined)
    return [decidedBy(`the values file ${file.string ?? ''} was not read`, file.value)];
  return inFiles(expansion, resolvePath(place.top, `./${path}`), file, isOptional);
}

function besideChart(expansion: Expansion, file: Node, { folder, top = folder }: Place, helm: Node): Layer[] {
  const name = file.string;
  const path =
    name === undefined ? '' : name.startsWith('/') ? resolvePath(top, `.${name}`) : resolvePath(folder, name);
  if (name !== undefined && !name.includes('://') && isInside(top, path))
    return inFiles(expansion, path, file, helm.at('ignoreMissingValueFiles').value === true);
  const shown = display(file.text ?? '').replace(/\/\/[^/]*@/, '//');
  expansion.miss({
    name: `the values file ${shown}`,
    at: file,
    reason: 'is not in the repository',
    cause: 'outside',
    digest: digestOf(file.value),
    isValues: true,
  });
  return [decidedBy(`the values file ${shown} was not read`, file.value)];
}

function inFiles(expansion: Expansion, path: string, at: Node, isOptional: boolean): Layer[] {
  const { inputs } = expansion;
  const paths = path.includes('*')
    ? inputs.list(folderOf(path.slice(0, path.indexOf('*')))).filter((each) => matchesGlob(each, path))
    : [path];
  return paths.flatMap((each) => (isOptional && !inputs.file(each) ? [] : valuesInFile(expansion, each, at)));
}

function parameterLayer(parameter: Node, application: Text, namespace: Text | undefined): Layer {
  const [path, { value = '' }] = [parameter.at('name').string, parameter.at('value')];
  if (path === undefined)
    return decidedBy('a parameter whose name is filled in later may set it', parameter.value);
  if (typeof value === 'object') return { path, value };
  const known: Record<string, Text | undefined> = {
    ARGOCD_APP_NAME: application,
    ARGOCD_APP_NAMESPACE: namespace,
  };
  const text = String(value).replace(/\$\{?(ARGOCD_\w+)\}?/g, (whole, name: string) =>
    typeof known[name] === 'string' ? known[name] : whole,
  );
  if (/\$\{?(ARGOCD|KUBE)_/.test(text)) return { path, value: decidedBy('Argo CD fills it in', text) };
  return { path, value: parameter.at('forceString').value === true ? text : typedAsSet(text) };
}
