import { load } from '../../model/libraries';
import type { compile } from '@jmespath-community/jmespath';

export type Expression = ReturnType<typeof compile>;

interface Token {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

interface SyntaxProblem extends Token {
  /** A clause: `")" is not expected here`. */
  readonly problem: string;
}

const TOKEN =
  /[A-Za-z_]\w*|-?\d+|"(?:\\.|[^"\\])*"|`(?:\\.|[^`\\])*`|'(?:\\'|\\(?!')|[^'\\])*'|\[[?\]]?|[<>!=]=|\|\||&&|[.*,:(){}\]@<>!|&]|([^ \t\r\n])/gsu;
export const MOST_TOKENS = 2000;

/** Undefined where the expression is too large to read. */
export function parseExpression(text: string): Expression | SyntaxProblem | undefined {
  const tokens = tokensOf(text);
  if (tokens.length > MOST_TOKENS) return undefined;
  const lexical = tokens.map(lexicalProblem).find((problem) => problem !== undefined);
  if (lexical) return lexical;
  const parsed = tryCompile(tokens);
  if (!(parsed instanceof Error)) return parsed;
  if (parsed instanceof RangeError) return undefined;
  // The parser gives no position, so look for the shortest start that it refuses before reaching its end.
  const culprit = tokens.find((_, index) => refusesBeforeEnd(tokens.slice(0, index + 1)));
  if (culprit) return { ...culprit, problem: `"${culprit.text}" is not expected here` };
  const last = tokens.at(-1);
  if (!last) return { text, start: 0, end: text.length, problem: 'the expression is empty' };
  return { ...last, problem: `the expression is unfinished after "${last.text}"` };
}

export function isSyntaxProblem(parsed: Expression | SyntaxProblem): parsed is SyntaxProblem {
  return 'problem' in parsed;
}

/** The names of the functions that are called. */
export function callsIn(text: string): Token[] {
  const tokens = tokensOf(text);
  return tokens.filter((token, index) => /^[A-Za-z_]/.test(token.text) && tokens[index + 1]?.text === '(');
}

/** `stray` marks what Kyverno's dialect lacks: it has none of the parser's arithmetic, variables or ternaries. */
function tokensOf(text: string): (Token & { stray: boolean })[] {
  return [...text.matchAll(TOKEN)].map(({ 0: written, 1: stray, index }, position, all) => ({
    text: written,
    start: index,
    end: index + written.length,
    stray: stray !== undefined || (written === '*' && /[\w"'`)\]}@]$/.test(all[position - 1]?.[0] ?? '')),
  }));
}

function lexicalProblem(token: Token & { stray: boolean }): SyntaxProblem | undefined {
  const { text, stray } = token;
  if (stray && /["'`]/.test(text)) return { ...token, problem: `this ${text} is never closed` };
  if (stray) return { ...token, problem: `"${text}" is not expected here` };
  if (!/^[`"]/.test(text)) return undefined;
  try {
    JSON.parse(text.startsWith('"') ? text : text.slice(1, -1).replaceAll('\\`', '`'));
    return undefined;
  } catch {
    return { ...token, problem: `${text} is not valid JSON` };
  }
}

function tryCompile(tokens: readonly Token[]): Expression | Error {
  try {
    return load.jmespath().compile(tokens.map(({ text }) => normalized(text)).join(' '));
  } catch (error) {
    return error instanceof Error ? error : new Error(String(error));
  }
}

/** Both kinds of literal as plain JSON, since the parser unescapes more than Kyverno does. */
function normalized(token: string): string {
  const quote = token[0];
  if (quote !== "'" && quote !== '`') return token;
  const content = token.slice(1, -1).replaceAll(`\\${quote}`, quote);
  const json = quote === "'" ? JSON.stringify(content) : content.trim();
  return `\`${json.replaceAll('`', '\\u0060')}\``;
}

function refusesBeforeEnd(tokens: readonly Token[]): boolean {
  const parsed = tryCompile(tokens);
  return parsed instanceof Error && !(parsed instanceof TypeError) && !parsed.message.includes('EOF');
}
