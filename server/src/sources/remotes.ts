import type { Node } from '../model/node';
import { baseName, isInside, resolvePath } from '../model/paths';
import { describeRemote, remoteKey, withoutCredentials, type Remote } from '../model/remote';
import { lineageOf } from '../model/unit';
import { display, type Text } from '../model/unknown';
import type { Value } from '../model/value';
import { digestOf } from './digest';
import type { Place } from './files/manifests';
import { matchesFlatGlob } from './glob';
import type { Expansion } from './source';

/** A chart or folder that something asks for. */
interface Wanted {
  readonly at: Node;
  /** Undefined where the files do not say how to fetch it. */
  readonly remote: Remote | undefined;
  /** Within a git repository. */
  readonly path?: string | undefined;
  /** Its name under `helm.charts`, if it is a chart. */
  readonly chart?: string | undefined;
  /** All else that decides what it deploys, such as its values. */
  readonly given: Value | undefined;
  /** For one that cannot be fetched: its name, and why not. */
  readonly otherwise?: { readonly name: string; readonly reason: string };
}

/** A local copy, or what `pull` left. Without either, the gap is reported. */
export function fetched(expansion: Expansion, wanted: Wanted): Place | undefined {
  const { at, remote, path = '.', chart, given, otherwise } = wanted;
  const { inputs } = expansion;
  const { charts, assumeNoPolicy } = inputs.helm();
  if (chart !== undefined && Object.hasOwn(charts, chart))
    return { folder: charts[chart] ?? '', foreignAt: at };
  if (remote) expansion.remotes.push(remote);
  const top = remote && inputs.pulled(remote);
  if (top !== undefined) {
    const folder = resolvePath(top, remote?.kind === 'git' ? `./${path}` : '.');
    if (folder === top || isInside(top, folder)) return { folder, top, foreignAt: at };
  }
  const within = remote?.kind === 'git' && !/^\.?\/?$/.test(path) ? `${path.replace(/^\.\//, '')} of ` : '';
  const url = remote && withoutCredentials(remote.url).replace(/\/+$/, '');
  const addresses = url === undefined ? [] : [url, `${url}/${chart ?? path}`];
  const names = [chart ?? [], addresses, addresses.map((each) => each.replace(/^\w+:\/\//, ''))].flat();
  expansion.miss({
    name: remote ? within + describeRemote(remote) : (otherwise?.name ?? path),
    at,
    reason: remote ? 'is not pulled' : (otherwise?.reason ?? 'has no known source'),
    cause: remote ? 'remote' : 'outside',
    remote,
    digest: digestOf(remote ? remoteKey(remote) : otherwise?.name, path, given),
    holdsNoPolicy: assumeNoPolicy.some((glob) =>
      [...names, otherwise?.name ?? ''].some(
        (name) => name !== '' && matchesFlatGlob(name, glob.replace(/\/+$/, '')),
      ),
    ),
  });
  return undefined;
}

/** A chart of a Helm repository or an OCI registry. Undefined while a part of its address is unknown. */
export function chartRemote(
  url: Text | undefined,
  chart: Text | undefined,
  version: Text = '',
): Remote | undefined {
  if (typeof url !== 'string' || typeof chart !== 'string' || typeof version !== 'string') return undefined;
  if (/^https?:\/\//.test(url)) return { kind: 'helm', url, chart, version };
  if (!/^(oci:\/\/)?[\w-]+[.:][\w.:-]+(\/|$)|^oci:\/\//.test(url) || /^(?!oci)\w+:\/\/|^alias:/.test(url))
    return undefined;
  const registry = url.replace(/^oci:\/\/|\/+$/g, '');
  return { kind: 'oci-chart', url: `oci://${[registry, chart].filter(Boolean).join('/')}`, version };
}

/** A path in a source of Flux's or Argo CD's, which is most often this repository. */
export function inRepository(
  expansion: Expansion,
  wanted: Wanted & { readonly path: string; readonly url: Text | undefined; readonly source: string },
): Place | undefined {
  const { inputs } = expansion;
  const { at, url, path, source } = wanted;
  const { top, urls = [] } = inputs.repository() ?? {};
  const below = (folder: string): Place & { top: string } => ({
    folder: resolvePath(folder, `./${path}`),
    top: folder,
  });
  const exists = ({ folder }: Place): boolean => inputs.isFolder(folder) || inputs.file(folder) !== undefined;
  const own = urls.map(comparableUrl);
  const address = typeof url === 'string' ? comparableUrl(url) : undefined;
  if (top !== undefined && address !== undefined && own.includes(address)) {
    const found = [top, ...inputs.tops()].map(below).find(exists);
    if (found) expansion.tops.add(found.top);
    return found ?? void expansion.missPath(below(top).folder, at);
  }
  const isWhole = /^[./]*$/.test(path);
  const isOther = address !== undefined && own.length > 0 && !own.map(baseName).includes(baseName(address));
  const found = (isWhole && top !== undefined ? [top] : inputs.tops()).map(below).find(exists);
  const ownNames = [...own, top ?? inputs.tops()[0] ?? ''].map((each) => baseName(each).toLowerCase());
  const isNamedAlike =
    address
      ?.split('/')
      .slice(2)
      .some((step) => ownNames.includes(step)) ?? false;
  const isDeployedByGitOps = lineageOf(expansion.unit.parent).some(
    ({ source: tool }) => tool === 'flux' || tool === 'argo',
  );
  // Every repository has a top, and many have a folder `chart`.
  const provesNothing = isWhole
    ? !source.endsWith('flux-system') && !isNamedAlike && (isOther || isDeployedByGitOps)
    : isOther && found !== undefined && isInside(`${found.folder}/templates`, at.file.path);
  if (!found || provesNothing) return fetched(expansion, wanted);
  if (!isWhole) expansion.tops.add(found.top);
  const named = url === undefined ? source : withoutCredentials(display(url));
  expansion.assumptions.push({
    text: `${named} is taken to be this repository, because its paths exist here.`,
  });
  return found;
}

/** The same for every way to reach one repository. */
function comparableUrl(url: string): string {
  return withoutCredentials(url)
    .toLowerCase()
    .replace(/^[\w+]+:\/\//, '')
    .replace(/:(\d+\/)?/, '/')
    .replace(/(\.git)?\/*$/, '');
}
