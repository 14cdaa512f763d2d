import type { Node } from '../../model/node';
import { isList } from '../../model/value';

/** Something that a kustomization does to the objects of this kind and name. An absent one stands for any. */
export type Change = { readonly kind?: string; readonly name?: string; readonly entry?: Node } &
  /** `body` is a partial object, or a list of JSON Patch operations. */
  (
    | { readonly type: 'patch'; readonly body: Node }
    | { readonly type: 'field'; readonly steps: readonly string[]; readonly creates: boolean }
    | { readonly type: 'unreadable' }
  );

export const UNREADABLE: Change = { type: 'unreadable' };

/** The documents of a file, by its name in the kustomization. */
type Read = (name: string) => readonly Node[];

const SCALED_KINDS = ['Deployment', 'ReplicaSet', 'ReplicationController', 'StatefulSet'];

export function changesOf(kustomization: Node, read: Read): { early: Change[]; late: Change[] } {
  const under = (key: string, changes: (entry: Node, read: Read) => Change[]): Change[] =>
    kustomization
      .at(key)
      .items()
      .flatMap((entry) => changes(entry, read).map((change) => ({ ...change, entry })));
  return {
    early: [...under('patchesStrategicMerge', patches), ...under('patches', patches)],
    late: [
      ...under('patchesJson6902', patches),
      ...under('replicas', replicas),
      ...under('replacements', replacements),
      ...under('transformers', transformers),
    ],
  };
}

/** An entry holds its YAML, or names the file that does. */
function documentsOf(entry: Node, read: Read): readonly Node[] {
  const inline = entry.string?.includes('\n') ? entry : entry.at('patch');
  const name = entry.string ?? entry.at('path').string;
  return inline.string === undefined ? (name ? read(name) : []) : inline.embedded();
}

function aimOf(selector: Node): Pick<Change, 'kind' | 'name'> {
  return { kind: selector.at('kind').string, name: selector.at('name').string };
}

function patches(entry: Node, read: Read): Change[] {
  const [bodies, target] = [documentsOf(entry, read), entry.at('target')];
  if (bodies.length === 0) return [{ ...UNREADABLE, ...aimOf(target) }];
  return bodies.map((body) => ({
    type: 'patch',
    body,
    ...(target.isSet ? aimOf(target) : { ...aimOf(body.at('metadata')), kind: body.at('kind').string }),
  }));
}

function replicas(entry: Node): Change[] {
  const { name } = aimOf(entry);
  return SCALED_KINDS.map((kind) => ({
    type: 'field',
    kind,
    name,
    steps: ['spec', 'replicas'],
    creates: true,
  }));
}

function replacements(entry: Node, read: Read): Change[] {
  const written = entry.at('path').isSet ? documentsOf(entry, read) : [entry];
  if (written.length === 0) return [UNREADABLE];
  return written
    .flatMap((each) => (isList(each.value) ? each.items() : [each]))
    .flatMap((replacement) => replacement.at('targets').items())
    .flatMap((target) => {
      const paths = target.at('fieldPaths').items();
      return (paths.length > 0 ? paths.map(({ string = 'spec' }) => string) : ['metadata.name']).map(
        (path): Change => ({
          type: 'field',
          ...aimOf(target.at('select')),
          steps: path.replace(/\.(\d|\*|\[|[^.]*\\).*/, '').split('.'),
          creates: target.at('options', 'create').value === true,
        }),
      );
    });
}

/** Most of Kustomize's own transformers say which fields they set. Any other may change anything. */
function transformers(entry: Node, read: Read): Change[] {
  const configurations = documentsOf(entry, read);
  if (configurations.length === 0) return [UNREADABLE];
  return configurations.flatMap((transformer): Change[] => {
    const kind =
      transformer.at('apiVersion').string === 'builtin' ? transformer.at('kind').string : undefined;
    if (kind === 'PatchTransformer') return patches(transformer, read);
    const fields = transformer.at('fieldSpecs').items();
    if (!/^(Label|Annotations|Prefix|Suffix|PrefixSuffix)Transformer$/.test(kind ?? '')) return [UNREADABLE];
    return fields.map((field) => ({
      type: 'field',
      kind: field.at('kind').string,
      steps: (field.at('path').string ?? 'spec').replace(/\[\].*|\/[^/]*\\.*/, '').split('/'),
      creates: field.at('create').value === true,
    }));
  });
}
