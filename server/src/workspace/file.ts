import { unique, uniqueBy } from '../model/collections';
import { docWithValue, type Doc, type SourceFile } from '../model/document';
import { perObject } from '../model/memo';
import { Node } from '../model/node';
import { baseName } from '../model/paths';
import type { Unread } from '../model/unit';
import { isMap } from '../model/value';
import { isOwnedByEngine, ENGINES } from '../plugin/engines';
import { digestOf } from '../sources/digest';
import { withDefaultNamespace } from '../sources/objects/metadata';
import { enabledRootsOf, rootsOf } from '../sources/objects/roots';
import type { ChartContext } from '../text/read';
import { brokenFile } from './broken';
import { docsOf, isWorthParsing, templateOf } from './parsed';
import type { MissingEntry, Role } from './roles';

/** A file as the analysis sees it. It lasts until its text, or what is deployed from it, changes. */
export interface WorkspaceFile {
  readonly source: SourceFile;
  readonly role: Role;
  /** It is there for a test, and no unit deploys it. */
  readonly isTestData: boolean;
  /** For a template, the first release that installs it. */
  readonly chart: ChartContext | undefined;
  readonly docs: readonly Doc[];
  /** The objects that clusters get from it, and those without a text of their own that it asks for. */
  readonly roots: readonly Node[];
  /** What is checked by its text: deployed or not, and once for each path through a template's branches. */
  readonly writtenRoots: readonly Node[];
  /** Set where it is applied as it is, and its text may hide an object. */
  readonly unread: readonly Unread[];
  /** What would deploy an `unlisted` file. */
  readonly missingEntry: MissingEntry | undefined;
  /** Why the charts or overlays that it declares could not be rendered. */
  readonly renderFailures: readonly { readonly at: Node; readonly message: string }[];
}

/** What the graph says of a file. */
export interface Standing extends Pick<
  WorkspaceFile,
  'role' | 'isTestData' | 'chart' | 'missingEntry' | 'renderFailures'
> {
  /** A unit takes it. Otherwise it is applied as it is. */
  readonly isTaken: boolean;
  /** The configuration names it under `policies`, so that its workloads do not count. */
  readonly lendsPolicies: boolean;
  /** What units make of it, or ask for in it. */
  readonly deployed: { readonly docs: readonly Doc[]; readonly roots: readonly Node[] };
  readonly isSuperseded: (root: Node) => boolean;
}

export function readFile(source: SourceFile, standing: Standing): WorkspaceFile {
  const { role, isTestData, chart, missingEntry, renderFailures, deployed } = standing;
  const isParsed = role === 'config' || isWorthParsing(source) || deployed.docs.length > 0;
  const docs = !isParsed ? [] : chart ? templateOf(source, withAnyValues(chart)).docs : docsOf(source);
  const file = { source, role, isTestData, chart, docs, missingEntry, renderFailures, unread: [] };
  if (role === 'config' || role === 'unread-config' || role === 'patch')
    return { ...file, roots: [], writtenRoots: [] };
  const isApplied = !standing.isTaken && role !== 'fixture' && role !== 'unlisted';
  const asWritten = isApplied
    ? docs.flatMap(enabledRootsOf).filter((root) => !standing.isSuperseded(root))
    : [];
  const counts = (root: Node): boolean => !standing.lendsPolicies || isOwnedByEngine(root);
  const written =
    deployed.docs.length > 0 || chart
      ? writtenAndDeployed(docs, deployed.docs, chart)
      : docs.flatMap(branchesOf).flatMap(rootsOf);
  return {
    ...file,
    unread: isApplied ? brokenFile(source, docs, baseName(source.path), false) : [],
    roots: unique([...asWritten, ...deployed.roots]).filter(counts),
    // A test's policies are often partial, or wrong on purpose.
    writtenRoots: written.filter(role === 'fixture' ? isException : counts),
  };
}

/** Equal for two objects that were made of the same text of one file, and came out the same. */
export function sameText(root: Node): string {
  return `${startOf(root)} ${digestOfRoot(root)}`;
}

const digestOfRoot = perObject((root: Node): string => digestOf(root.value));

/** Its text must be right for other values than this release's too. */
const withAnyValues = perObject((chart: ChartContext): ChartContext => ({ ...chart, isExact: false }));

function isException(root: Node): boolean {
  return ENGINES.some(({ readExceptions }) => root.read(readExceptions).length > 0);
}

function branchesOf(doc: Doc): readonly Doc[] {
  return doc.variants.length > 0 ? doc.variants : [doc];
}

/** A text is checked with what is done to it on the way, such as the namespace that it gets. */
function writtenAndDeployed(
  docs: readonly Doc[],
  deployed: readonly Doc[],
  chart: ChartContext | undefined,
): Node[] {
  const foreign = deployed
    .filter(({ isForeign }) => isForeign)
    .flatMap(rootsOf)
    .filter(isException);
  const own = deployed.filter(({ isForeign }) => !isForeign);
  if (!chart) {
    const made = own.flatMap(branchesOf).flatMap(rootsOf);
    const starts = new Set(made.map(startOf));
    const others = docs
      .flatMap(branchesOf)
      .flatMap(rootsOf)
      .filter((root) => !starts.has(startOf(root)));
    return distinct([...made, ...others, ...foreign]);
  }
  const written = docs
    .flatMap(branchesOf)
    .flatMap((doc) => rootsOf(inNamespace(doc, chart.release.namespace)));
  const readable = new Set(written.filter((root) => isMap(root.at('spec').value)).map(startOf));
  const printed = own
    .flatMap(rootsOf)
    .filter((root) => isException(root) && (chart.isExact === true || !readable.has(startOf(root))));
  return [...written, ...distinct([...printed, ...foreign])];
}

function inNamespace(doc: Doc, namespace: string | undefined): Doc {
  const [placed] = withDefaultNamespace([{ value: doc.value, from: Node.root(doc) }], namespace);
  return !placed || placed.value === doc.value ? doc : docWithValue(doc, placed.value);
}

function startOf(root: Node): number {
  return root.span().start;
}

/** One of each object that several units make of the same text. */
function distinct(roots: readonly Node[]): Node[] {
  if (new Set(roots.map(({ doc }) => doc.unit)).size < 2) return [...roots];
  return uniqueBy(roots, sameText);
}
