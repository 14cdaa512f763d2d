import type { SourceFile, Span } from '../../model/document';
import { dialectOf, GO_KEYWORD, type Braces } from './dialect';
import { opaque, parsePipeline, type Pipeline } from './expression';
import { BARE_VARIABLE, PLACEHOLDER, scriptSpans } from './placeholders';

export type Jump = 'break' | 'continue';
type Verb =
  'print' | 'if' | 'with' | 'range' | 'define' | 'else' | 'else if' | 'else with' | 'end' | 'nothing' | Jump;

/** An action of Helm's or Jinja's, or a placeholder of Zarf's or Flux's. */
export interface Action extends Span {
  readonly verb: Verb;
  readonly pipeline: Pipeline;
  readonly trimsLeft: boolean;
  readonly trimsRight: boolean;
}

const OPENING = new RegExp(
  `\\{\\{|\\{%|\\{#(?=[\\s-])|${PLACEHOLDER.source}|(?=\\$[A-Z_(])${BARE_VARIABLE.source}`,
  'gm',
);
/** Each way to end fails at the next opening, so a scan stays linear. */
const BRACES =
  /\{\{-?\s*\/\*(?:(?!\{\{-?\s*\/\*)[^])*?\*\/\s*-?\}\}|\{\{(?:"(?:[^"\\\n]|\\.){0,2000}"|`[^`]{0,20000}`|'[{}]{2}'|(?!\{\{|\}\})[^"`])*\}\}/y;
const STATEMENT = /\{%(?:(?!\{%)[^])*?%\}|\{#(?:(?!\{#)[^])*?#\}/y;
const LONGEST_LEAD = 200;
const JINJA_VERBS = new Map<string, Verb>([
  ['if', 'if'],
  ['elif', 'else if'],
  ['else', 'else'],
  ['endif', 'end'],
  ['for', 'range'],
  ['endfor', 'end'],
  ['macro', 'define'],
  ['endmacro', 'end'],
  ['include', 'print'],
]);

export function findActions(file: SourceFile, inChart: boolean): Action[] {
  const { text } = file;
  const found = [...candidates(text)];
  const dialect = dialectOf(
    file,
    found.filter(({ written }) => written.startsWith('{{')),
    inChart,
  );
  const scripts = found.some(({ written }) => written.startsWith('$')) ? scriptSpans(text) : [];
  const hasStatements = found.some(({ written }) => written.startsWith('{%'));
  return found.flatMap((candidate): Action[] => {
    const { start, written, content } = candidate;
    const action = (meaning: Pick<Action, 'verb' | 'pipeline'>): Action[] => [
      {
        ...meaning,
        start,
        end: start + written.length,
        trimsLeft: /^\{.-/.test(written),
        trimsRight: /-[}%#]\}$/.test(written),
      },
    ];
    if (written.startsWith('#')) return action({ verb: 'print', pipeline: opaque(written) });
    if (written.startsWith('$')) {
      const isOwn =
        text[start - 1] !== '$' && !scripts.some((span) => span.start <= start && start < span.end);
      return isOwn ? action({ verb: 'print', pipeline: opaque(written) }) : [];
    }
    if (written.startsWith('{#'))
      return hasStatements ? action({ verb: 'nothing', pipeline: opaque('') }) : [];
    if (written.startsWith('{%')) return inChart ? [] : action(jinjaStatement(content));
    // Kyverno's own escape, for braces that it hands on.
    const language =
      text[start - 1] === '\\' && !inChart && !/^["`]/.test(content) ? 'text' : dialect(candidate);
    if (language === 'go') return action(goAction(content));
    return language === 'jinja' ? action({ verb: 'print', pipeline: jinjaValue(content) }) : [];
  });
}

function* candidates(text: string): Iterable<Braces & { start: number; written: string }> {
  // Most files have none of these, and this search is much quicker than the full one.
  if (!text.includes('{') && !text.includes('$') && !text.includes('###')) return;
  const [opening, braces, statement] = [new RegExp(OPENING), new RegExp(BRACES), new RegExp(STATEMENT)];
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const start = match.index;
    const whole = match[0] === '{{' ? braces : match[0].startsWith('{') ? statement : undefined;
    if (whole) whole.lastIndex = 0;
    const written = whole ? whole.exec(text.slice(start, start + 50_000))?.[0] : match[0];
    opening.lastIndex = start + (written?.length ?? 1);
    if (written === undefined) continue;
    const content = written
      .slice(2, -2)
      .replace(/^[-+](?!\d)|[-+]$/g, '')
      .trim();
    const before = text.slice(Math.max(0, start - LONGEST_LEAD), start);
    yield { start, written, content, lead: before.slice(before.lastIndexOf('\n') + 1) };
    if (content === 'raw' && whole === statement) {
      const length = text.slice(opening.lastIndex).search(/\{%[-+]?\s*endraw|$/);
      opening.lastIndex += length;
    }
  }
}

function goAction(content: string): Pick<Action, 'verb' | 'pipeline'> {
  const keyword = GO_KEYWORD.exec(content)?.[0] ?? '';
  if (content.startsWith('/*')) return { verb: 'nothing', pipeline: opaque('') };
  const verb =
    keyword === 'block'
      ? 'define'
      : keyword === 'template' || !keyword
        ? 'print'
        : (keyword.replace(/\s+/, ' ') as Verb);
  const rest =
    keyword === 'template' ? content.replace('template', 'include') : content.slice(keyword.length).trim();
  return { verb, pipeline: parsePipeline(rest) ?? opaque(rest) };
}

function jinjaStatement(content: string): Pick<Action, 'verb' | 'pipeline'> {
  const [, word = '', negation, rest = ''] = /^(\w*)\s*(not\s+(?=\S+$))?([^]*)/.exec(content) ?? [];
  const pipeline = opaque(rest);
  const expression = negation
    ? ({ type: 'call', name: 'not', args: [pipeline.expression] } as const)
    : pipeline.expression;
  return { verb: JINJA_VERBS.get(word) ?? 'nothing', pipeline: { ...pipeline, expression } };
}

function jinjaValue(content: string): Pipeline {
  const value = /^(["'])((?:(?!\1).)*)\1$/.exec(content)?.[2];
  return value === undefined ? opaque(content) : { ...opaque(''), expression: { type: 'literal', value } };
}
