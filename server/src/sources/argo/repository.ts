import type { Node } from '../../model/node';
import { folderOf, resolvePath } from '../../model/paths';
import { withoutCredentials } from '../../model/remote';
import { display, type Text } from '../../model/unknown';
import type { Value } from '../../model/value';
import { digestOf } from '../digest';
import type { Place } from '../files/manifests';
import { inRepository } from '../remotes';
import type { Expansion } from '../source';

/** idpbuilder serves this folder as a repository. */
const BESIDE_THE_FILE = /^cnoe:\/\/(.*)$/;

/** A path in the git repository of a source or a generator. */
export function folderOfSource(
  expansion: Expansion,
  source: Node,
  wanted: { readonly at: Node; readonly path: Text; readonly chart?: string; readonly given: Value },
): Place | undefined {
  const { at, path, given } = wanted;
  if (typeof path !== 'string') {
    expansion.miss({
      name: `the path ${display(path)}`,
      at,
      reason: 'is filled in later',
      cause: 'outside',
      digest: digestOf(given),
      mayBeHere: true,
    });
    return undefined;
  }
  const url = source.at('repoURL').text;
  const local = typeof url === 'string' ? BESIDE_THE_FILE.exec(url)?.[1] : undefined;
  if (local !== undefined) {
    const top = resolvePath(folderOf(source.file.path), `./${local}`);
    const folder = resolvePath(top, `./${path}`);
    expansion.tops.add(expansion.inputs.repository()?.top ?? top);
    const isThere = expansion.inputs.isFolder(folder);
    return isThere ? { folder, top } : void expansion.missPath(folder, source.at('repoURL'));
  }
  const revision = source.at('targetRevision').text ?? source.at('revision').text ?? 'HEAD';
  const isPlain = typeof url === 'string' && typeof revision === 'string';
  const isRange = typeof revision === 'string' && /^[\^~<>=]|[*]|\.x$/.test(revision);
  return inRepository(expansion, {
    ...wanted,
    path,
    url,
    source: 'The repository of an Application',
    remote: isPlain
      ? {
          kind: 'git',
          url,
          ref: /^(HEAD)?$/.test(revision) ? {} : isRange ? { semver: revision } : { name: revision },
        }
      : undefined,
    otherwise: {
      name: `${path} of ${withoutCredentials(display(url ?? 'a repository'))}`,
      reason: 'has an address that is filled in later',
    },
  });
}
