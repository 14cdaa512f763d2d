import { groupBy, unique } from '../../model/collections';
import type { Doc, TextProblem } from '../../model/document';
import { Node } from '../../model/node';
import { get, type Value } from '../../model/value';
import { isOwnedByEngine, readServerConfigurations } from '../../plugin/engines';
import { chunkAt } from '../../text/chunks';
import type { RuleContext } from '../rule';

interface OurProblem {
  readonly doc: Doc;
  readonly problem: TextProblem;
  /** For a configuration of Pod Security Admission, which is read strictly: what refuses it. */
  readonly refusal: string | undefined;
}

const OUR_KIND = /^(?:PolicyException|AdmissionConfiguration|PodSecurityConfiguration)$/;
const KINDS_BY_GROUP = [
  { group: /kyverno\.io\//, kind: /Policy$/ },
  { group: /uds\.dev\//, kind: /^Exemption$/ },
];

/** The problems of one type in the documents that Carveout is there for. */
export function ourProblems({ file, written }: RuleContext, type: TextProblem['type']): OurProblem[] {
  const roots = [...file.writtenRoots, ...file.docs.map((doc) => Node.root(doc))];
  const configurations = written(readServerConfigurations);
  const sources = configurations.map(({ node }) => node);
  const docs = unique(
    [...roots, ...sources].map(({ doc }) => doc).filter(({ problems }) => problems.length > 0),
  );
  const rootsIn = groupBy(docs.length > 0 ? roots : [], ({ doc }) => doc);
  return docs.flatMap((doc) => {
    const ours = [
      ...sources.filter((node) => node.doc === doc),
      ...(rootsIn.get(doc) ?? []).filter(isOwnedByEngine),
    ];
    const isOurs = ({ span }: TextProblem): boolean =>
      file.role === 'config' ||
      ours.some(
        (node) => !node.parent || (node.span().start <= span.start && span.start < node.span().end),
      ) ||
      (type === 'syntax' && showsOurKind(doc, span.start, get(doc.value, 'kind'))) ||
      // With no --- between two objects, the later one's kind hides the earlier's.
      (type === 'duplicate-key' &&
        doc.file.text.startsWith('\nkind', span.start - 1) &&
        showsOurKind(doc, span.start));
    const source = configurations.find(({ node }) => node.doc === doc || doc.variants.includes(node.doc));
    if (source && source.refusal === undefined) return [];
    const refusal = source?.refusal;
    return doc.problems
      .filter((problem) => problem.type === type && isOurs(problem))
      .map((problem) => ({ doc, problem, refusal }));
  });
}

/** For a document too broken to be read as an object. */
function showsOurKind(doc: Doc, offset: number, read?: Value): boolean {
  const text = chunkAt(doc.file, offset)?.text ?? '';
  const shown = [...text.matchAll(/^[^#\n]*?\bkind["']?\s*:\s*["']?(\w+)/gm)].map(([, kind = '']) => kind);
  const kinds = typeof read === 'string' && read !== 'List' ? [read] : shown;
  return kinds.some(
    (name) =>
      OUR_KIND.test(name) || KINDS_BY_GROUP.some(({ group, kind }) => kind.test(name) && group.test(text)),
  );
}
