import type { SourceFile, Span, TextProblem } from '../model/document';

const MOST_CHARACTERS = 20_000_000;
/** The API server takes no request over 3 MB; a `kubectl get` of a whole cluster is one larger document. */
export const MOST_CHARACTERS_OF_UNUSUAL_YAML = 3_000_000;
export const MOST_TOKENS_OF_UNUSUAL_YAML = 500_000;
const MOST_ENTRIES = 1_000_000;
const MOST_DOCUMENTS = 20_000;
export const MOST_PATHS = 64;
export const MOST_NESTING = 150;
export const MOST_ALIASED_VALUES = 500_000;

const LIMITS = {
  size: `The file is over the size limit of ${MOST_CHARACTERS / 1e6} MB`,
  entries: `The file is over the size limit of ${MOST_ENTRIES} lines and list items`,
  documents: `The file is over the size limit of ${MOST_DOCUMENTS} documents`,
  paths: `The template's branches are over the limit of ${MOST_PATHS} paths`,
  unusual: `The document is over the size limit of ${MOST_CHARACTERS_OF_UNUSUAL_YAML / 1e6} MB or ${MOST_TOKENS_OF_UNUSUAL_YAML} tokens for YAML with errors, tags or other rare syntax`,
  nesting: `The document is over the nesting limit of ${MOST_NESTING} levels`,
  aliases: `The document is over the alias limit: its aliases expand to more than ${MOST_ALIASED_VALUES} values`,
};

/** The limit that a whole file is past. It is found before any parsing. */
export function limitOfFile({ text, isCutShort }: SourceFile): keyof typeof LIMITS | undefined {
  if (isCutShort || text.length > MOST_CHARACTERS) return 'size';
  if (hasMore(text, /^---|^\{\s*"/gm, MOST_DOCUMENTS)) return 'documents';
  return hasMore(text, /,\r?\n?|\n/g, MOST_ENTRIES) ? 'entries' : undefined;
}

function hasMore(text: string, pattern: RegExp, most: number): boolean {
  let count = 0;
  while (text.length > most && count <= most && pattern.test(text)) count++;
  return count > most;
}

export function limitProblem(limit: keyof typeof LIMITS, span: Span): TextProblem {
  return { type: 'limit', message: LIMITS[limit], span };
}
