import type { Span, TextProblem } from '../model/document';

export const MOST_CHARACTERS = 20_000_000;
/** The API server takes no request over 3 MB; a `kubectl get` of a whole cluster is one larger document. */
export const MOST_CHARACTERS_OF_UNUSUAL_YAML = 3_000_000;
export const MOST_NESTING = 150;
export const MOST_ALIASED_VALUES = 500_000;

const LIMITS = {
  size: `The file is over the size limit of ${MOST_CHARACTERS / 1e6} MB`,
  unusual: `The document is over the size limit of ${MOST_CHARACTERS_OF_UNUSUAL_YAML / 1e6} MB for YAML with errors, tags or other rare syntax`,
  nesting: `The document is over the nesting limit of ${MOST_NESTING} levels`,
  aliases: `The document is over the alias limit: its aliases expand to more than ${MOST_ALIASED_VALUES} values`,
};

export function limitProblem(limit: keyof typeof LIMITS, span: Span): TextProblem {
  return { type: 'limit', message: LIMITS[limit], span };
}
