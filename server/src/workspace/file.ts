import { ENGINES } from '../engines';
import { docWithValue, type Doc, type SourceFile } from '../model/document';
import type { Node } from '../model/node';
import { readDocs } from '../text/read';
import type { Chart } from './charts';
import { throughOverlays } from './kustomize/transform';
import type { Layout } from './layout';
import { renderedDocs, type Renderings } from './rendering';
import { rootsOf } from './roots';
import { storedFormatOf } from './stored';

/** A file as the analysis sees it. It lasts until the text changes. */
export interface WorkspaceFile {
  readonly source: SourceFile;
  /** `borrowed`: named under `policies` in the configuration; it takes part in verdicts and gets no findings. */
  readonly role: 'manifest' | 'config' | 'patch' | 'borrowed';
  readonly chart: Chart | undefined;
  readonly docs: readonly Doc[];
  /** The objects that it adds to a cluster: documents, the items of a List, objects inside Helm values. */
  readonly roots: readonly Node[];
  /** The same, once for each path through a template's branches. */
  readonly writtenRoots: readonly Node[];
  /** For an object that Kustomize built, the folder of its overlay. */
  readonly overlayOf: ReadonlyMap<Node, string> | undefined;
  /** Why the chart or overlay that this file describes could not be rendered. */
  readonly renderFailure: string | undefined;
}

/** Reading every file is cheap and parsing is not, so a file must first look like an object or concern an engine. */
function isWorthParsing({ text, stored }: SourceFile): boolean {
  if (stored) return true;
  if (storedFormatOf(text)) return false;
  return /\bkind["']?\s*:/.test(text) || ENGINES.some(({ mentions }) => text.search(mentions) >= 0);
}

export function readFile(
  source: SourceFile,
  layout: Layout,
  renderings: Renderings,
  previous: WorkspaceFile | undefined,
  handOver = false,
): WorkspaceFile {
  const { path } = source;
  const role = roleOf(path, layout);
  const chart = layout.chartOf(path);
  // A chart stays the same object until the layout is read again.
  const sameChart =
    previous && (previous.chart === chart || JSON.stringify(previous.chart) === JSON.stringify(chart));
  const docs =
    sameChart && previous.source === source && previous.role === role
      ? previous.docs
      : role === 'config' || isWorthParsing(source)
        ? readDocs(source, { chart, previous: sameChart ? previous.docs : undefined, handOver })
        : [];
  const file = {
    source,
    role,
    chart,
    docs,
    overlayOf: undefined,
    renderFailure: renderings.failures.get(path),
  };
  if (role === 'config' || role === 'patch') return { ...file, roots: [], writtenRoots: [] };

  const routes = layout.routesOf(path);
  const deploy = (doc: Doc): readonly Node[] => {
    const value = routes.length > 0 ? throughOverlays(doc.value, routes) : doc.value;
    const roots = rootsOf(value === doc.value ? doc : docWithValue(doc, value));
    return role === 'borrowed' ? roots.filter((root) => ENGINES.some((engine) => engine.owns(root))) : roots;
  };
  const perDoc = docs.map((doc) => ({ doc, roots: deploy(doc) }));
  const writtenRoots = perDoc.flatMap(({ doc, roots }) =>
    doc.variants.length > 0 ? doc.variants.flatMap(deploy) : roots,
  );
  const rendered = renderings.files.get(path);
  if (rendered?.sourceText !== source.text)
    return { ...file, roots: perDoc.flatMap(({ roots }) => roots), writtenRoots };

  const built = rendered.outputs.flatMap((output) =>
    renderedDocs(output.objects, source, docs)
      .flatMap(rootsOf)
      .map((root) => ({ root, overlay: output.overlay })),
  );
  const overlayOf = new Map(
    built.flatMap(({ root, overlay }) => (overlay === undefined ? [] : [[root, overlay]])),
  );
  return { ...file, roots: built.map(({ root }) => root), writtenRoots, overlayOf };
}

function roleOf(path: string, layout: Layout): WorkspaceFile['role'] {
  if (layout.isConfig(path)) return 'config';
  if (layout.isPatch(path)) return 'patch';
  return layout.borrowersOf(path).length > 0 ? 'borrowed' : 'manifest';
}
