import type { Doc, Span } from '../../model/document';
import type { Node } from '../../model/node';
import { get, isList, isMap } from '../../model/value';
import { columnOf, indentOf, nextLineStart } from '../layout';
import { USUAL_INDENTATION, type Indentation } from '../write';

export interface Change {
  readonly span: Span;
  readonly text: string;
}

const CONTROL_ACTION = /\{[{%][-+]?\s*(if|with|range|define|block|for|else|elif|end\w*)\b/g;
const ACTION = /\{\{|\{%|###ZARF_/;

export function insertion(at: number, text: string): Change {
  return { span: { start: at, end: at }, text };
}

export function deletion(start: number, end: number): Change {
  return { span: { start, end }, text: '' };
}

export function textOf(node: Node, { start, end }: Span = node.span()): string {
  return node.file.text.slice(start, end);
}

export function lineBreakOf(text: string): string {
  return text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
}

export function childrenOf(node: Node): Node[] {
  return isList(node.value) ? node.items() : node.entries().map(([, child]) => child);
}

/** Whether the text has an entry or element for it. */
export function isWritten({ doc, parent, step }: Node): boolean {
  if (!parent || step === undefined) return true;
  const holder = doc.writtenValue === undefined ? parent.value : get(doc.writtenValue, ...parent.path);
  return (isList(holder) || isMap(holder)) && Object.hasOwn(holder, step);
}

export function isFlow(node: Node): boolean {
  return (isList(node.value) || isMap(node.value)) && /^(?:\[|\{(?![{%]))/.test(textOf(node).slice(0, 2));
}

export function isInFlow({ parent }: Node): boolean {
  return parent !== undefined && isFlow(parent);
}

export function isInJson(node: Node): boolean {
  return node.parent ? isInJson(node.parent) : isFlow(node) && /^[\s[]*\{\s*\\?"/.test(textOf(node));
}

/** False for what a merge or an alias brings in, and for what a template prints. */
export function standsInParent(node: Node): boolean {
  if (!node.parent) return true;
  const [inner, outer] = [node.span('entry'), node.parent.span()];
  if (node.doc.origin !== 'template') return inner.start >= outer.start && inner.end <= outer.end;
  return inner.start >= node.parent.span('entry').start && !/^(?:\{[{%]|###)/.test(textOf(node, inner));
}

/** Whether a change inside `node` would reach that place alone. */
export function isUnshared(node: Node): boolean {
  if (!node.parent) return true;
  if (!standsInParent(node) || !isUnshared(node.parent)) return false;
  const head = textOf(node, { start: afterIndicator(node), end: node.span('entry').end });
  const anchor = /^\s*(?:!\S+\s+)?&([^\s,\]}]+)/.exec(head)?.[1];
  return anchor === undefined || !node.file.text.includes(`*${anchor}`);
}

export function isAlias(node: Node): boolean {
  return textOf(node).startsWith('*');
}

/** Just past the colon of an entry or the dash of an element. */
export function afterIndicator(node: Node): number {
  const entry = node.span('entry');
  if (!node.parent) return entry.start;
  if (typeof node.step === 'number') return entry.start + (isInFlow(node) ? 0 : 1);
  const keyEnd = node.span('key').end;
  return keyEnd + (/^\s*:/.exec(textOf(node, { start: keyEnd, end: entry.end }))?.[0].length ?? 0);
}

export function holdsAction(node: Node, span: Span): boolean {
  return node.doc.origin === 'template' && ACTION.test(textOf(node, span));
}

/** Where a branch that was open at the start of `span` ends, and how many are left open at its end. */
export function branchesIn(doc: Doc, { start, end }: Span): { leftAt?: number; open: number } {
  let open = 0;
  if (doc.origin !== 'template') return { open };
  for (const { 1: word = '', index } of doc.file.text.slice(start, end).matchAll(CONTROL_ACTION)) {
    if (/^e/.test(word) && open === 0) return { leftAt: start + index, open };
    if (!word.startsWith('el')) open += word.startsWith('end') ? -1 : 1;
  }
  return { open };
}

/** Whether both ends lie in the same branch of a template. */
export function isBalanced(doc: Doc, span: Span): boolean {
  const { leftAt, open } = branchesIn(doc, span);
  return leftAt === undefined && open === 0;
}

/** Whether a template may print more of this value below the part that one path shows. */
export function continuesInTemplate(node: Node): boolean {
  const isOpen = !node.isSet || ((isList(node.value) || isMap(node.value)) && !isFlow(node));
  if (node.doc.origin !== 'template' || !isOpen) return false;
  const { text } = node.file;
  const column = columnOfEntry(node);
  const isInside = (line: string): boolean =>
    indentOf(line) > column ||
    (typeof node.step === 'string' &&
      line.startsWith('-', column) &&
      indentOf(line) === column &&
      !line.startsWith('---'));
  for (const [line] of text
    .slice(nextLineStart(text, node.span('entry').end))
    .matchAll(/^[ \t]*[^\s#].*/gm)) {
    if (!/^\s*\{[{%]/.test(line)) return isInside(line);
    const printsAt = Number(/indent (\d+)/.exec(line)?.[1] ?? Infinity);
    if (line.search(CONTROL_ACTION) < 0 && printsAt >= column + Number(!isList(node.value))) return true;
  }
  return false;
}

export function columnOfEntry(node: Node): number {
  return columnOf(node.file.text, node.span('entry').start);
}

/** As the document around `node` has it, or else the file. */
export function indentationAt(node: Node): Indentation {
  if (node.parent) return indentationAt(node.parent);
  const text = `${textOf(node)}\n${node.file.text.slice(0, 20_000)}`;
  const found: { step?: number; dash?: number } = {};
  for (const [, lead = '', next = ''] of text.matchAll(/^([ -]*)[^\s#-].*:[ \t]*\r?\n(?=( *[^\s#{].?))/gm)) {
    const offset = indentOf(next) - lead.length;
    if (/^ *-(?: |$)/.test(next) && offset >= 0) found.dash ??= offset;
    else if (offset > 0) found.step ??= offset;
  }
  const step = found.step ?? USUAL_INDENTATION.step;
  return { step, dash: found.dash ?? step };
}

/** Each line after a line break, moved right to `column`. */
export function linesBelow(node: Node, lines: readonly string[], column: number): string {
  const lineBreak = lineBreakOf(node.file.text);
  return lines.map((line) => lineBreak + (line && ' '.repeat(column) + line)).join('');
}
