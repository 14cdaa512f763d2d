import type { Doc, Span } from '../../model/document';
import { Node } from '../../model/node';
import { isSecondKind } from '../../workspace/broken';
import type { Report, Rule, RuleContext } from '../rule';
import { ourProblems } from './problems';

const DROPS = 'kubectl keeps this value and drops the earlier one';

export const yamlDuplicateKey: Rule = {
  id: 'yaml-duplicate-key',
  severity: 'warning',
  summary: 'A map has the same key twice, so one of the values is lost.',
  *check(context) {
    for (const { doc, problem, refusal } of ourProblems(context, 'duplicate-key')) {
      const { effect, severity } = refusal
        ? { effect: refusal, severity: 'error' as const }
        : effectOf(doc, problem.span, context);
      yield {
        at: { file: doc.file, span: problem.span },
        message: `${problem.message}, so ${effect}. ${isSecondKind(doc.file, problem) ? 'If a second object starts here, put a line with --- before it.' : 'Merge the two entries, or remove one.'}`,
        severity,
      };
    }
  },
};

/** Kustomize rewrites an object's own annotations before it reads the rest strictly. */
function effectOf(doc: Doc, key: Span, context: RuleContext): { effect: string } & Pick<Report, 'severity'> {
  if (context.file.role === 'config') return { effect: 'Carveout uses this value and drops the earlier one' };
  const metadata = Node.root(doc).at('metadata');
  const holds = (node: Node): boolean =>
    node.isSet && node.span().start <= key.start && key.end <= node.span().end;
  if (holds(metadata.at('annotations'))) return { effect: DROPS };
  if (!holds(metadata) || !/^["']?annotations["']?$/.test(doc.file.text.slice(key.start, key.end)))
    return { effect: `${DROPS}, and Kustomize refuses the file` };
  return isBuiltByKustomize(context)
    ? { effect: 'kubectl alone would drop the earlier one, though Kustomize merges them', severity: 'info' }
    : { effect: DROPS };
}

function isBuiltByKustomize({ file, units }: RuleContext): boolean {
  return (
    !file.chart &&
    units.some(
      ({ unit, expansion }) =>
        expansion.claims.has(file.source.path) &&
        (unit.source === 'flux' || expansion.kustomizations.length > 0),
    )
  );
}
