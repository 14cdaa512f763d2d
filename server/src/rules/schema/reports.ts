import type { Fix } from '../../model/finding';
import { schemaProblems, type ProblemType, type SchemaBinding, type SchemaProblem } from '../../text/schema';
import type { Report } from '../rule';

interface Remedy {
  readonly advice?: string;
  readonly fix?: Fix;
}

/** A report for each place that does not fit the schema, or for those of one type. */
export function schemaReports(binding: SchemaBinding, type?: ProblemType): Report[] {
  return schemaProblems(binding)
    .filter((problem) => type === undefined || problem.type === type)
    .map((problem) => {
      const isKey = problem.type === 'unknown-key';
      const { consequence, severity } = (isKey ? binding.unknownKey : undefined) ?? binding;
      const { advice, fix } = remedyOf(problem);
      return {
        at: isKey ? { node: problem.node, part: 'key' } : problem.node,
        message: `${problem.statement}, so ${consequence}. ${advice ?? ''}`.trim(),
        severity,
        fixes: fix ? [fix] : [],
      };
    });
}

function remedyOf({ expected }: SchemaProblem): Remedy {
  return { advice: expected?.advice };
}
