import type { Node } from '../../model/node';
import { isUnknown } from '../../model/unknown';
import { isList, isMap, type Json } from '../../model/value';
import { columnOf, indentOf, leadOf, lineEnd, lineStart } from '../layout';
import {
  blockLines,
  doubleQuoted,
  isBlockValue,
  isJsonList,
  linesAfterKey,
  stringToYaml,
  toFlow,
} from '../write';
import {
  afterIndicator,
  columnOfEntry,
  continuesInTemplate,
  holdsAction,
  indentationAt,
  insertion,
  isBalanced,
  isFlow,
  isInFlow,
  isInJson,
  lineBreakOf,
  linesBelow,
  textOf,
  type Change,
} from './place';

/** A string in the quotes of the text that it replaces or stands beside. */
export function quotedLike(model: string, text: string, inFlow: boolean): string {
  if (model.startsWith('"')) return doubleQuoted(text);
  if (model.startsWith("'") && !/\p{C}/u.test(text)) return `'${text.replaceAll("'", "''")}'`;
  return stringToYaml(text, inFlow);
}

export function replaceValue(node: Node, value: Json): Change[] | undefined {
  const region = { start: afterIndicator(node), end: node.span('entry').end };
  if (isUnknown(node.value) || holdsAction(node, region) || continuesInTemplate(node)) return undefined;
  const isBlank = textOf(node, region).trim() === '';
  const old = isBlank ? '' : textOf(node);
  const wasBlock = ((isList(node.value) || isMap(node.value)) && !isFlow(node)) || /^[|>]/.test(old);
  const inline = inlineText(node, value, old);
  if (inline !== undefined && !wasBlock && !isBlank) return [{ span: node.span(), text: inline }];
  if (inline !== undefined && isInFlow(node)) {
    const lacksColon = node.file.text[region.start - 1] !== ':';
    return [{ span: region, text: `${lacksColon ? ':' : ''} ${inline}` }];
  }

  const [first = '', ...rest] = inline === undefined ? blockAt(node, value) : [` ${inline}`];
  // A comment stays on its line.
  const below = insertion(lineEnd(node.file.text, region.end), linesBelow(node, rest, columnOfEntry(node)));
  return [{ span: region, text: node.parent ? first : first.trimStart() }, below];
}

function inlineText(node: Node, value: Json, old: string): string | undefined {
  const inFlow = isInFlow(node);
  if (isInJson(node)) return toFlow(value, true);
  if (typeof value === 'string' && (inFlow || !value.includes('\n'))) return quotedLike(old, value, inFlow);
  const isSimpleList = isJsonList(value) && !value.some(isBlockValue);
  const staysFlow = isFlow(node) && (isSimpleList || !/^.\s*.$/.test(old));
  return inFlow || staysFlow || (typeof value !== 'string' && !isBlockValue(value))
    ? toFlow(value)
    : undefined;
}

function blockAt(node: Node, value: Json): string[] {
  const indentation = indentationAt(node);
  if (typeof node.step === 'string') return linesAfterKey(value, indentation);
  if (!node.parent) return blockLines(value, indentation);
  const [first = '', ...rest] = blockLines([value], indentation);
  return [first.slice(1), ...rest];
}

export function renameKey(node: Node, key: string): Change[] | undefined {
  const span = node.span('key');
  const siblings = node.parent?.value;
  if (!isMap(siblings) || Object.hasOwn(siblings, key) || holdsAction(node, span)) return undefined;
  return [{ span, text: quotedLike(textOf(node, span), key, isInFlow(node)) }];
}

export function wrapInList(node: Node): Change[] | undefined {
  const { text } = node.file;
  const span = node.span();
  const old = textOf(node);
  if (!node.isSet || !node.parent || continuesInTemplate(node) || !isBalanced(node.doc, node.span('entry')))
    return undefined;
  const isBlock = (isList(node.value) || isMap(node.value)) && !isFlow(node);
  const fitsFlow = isFlow(node) || /^["']/.test(old) || !/^[|>]|[,[\]{}?:\n]/.test(old);
  if (isInFlow(node) || (!isBlock && fitsFlow)) return [insertion(span.start, '['), insertion(span.end, ']')];

  const lines = old.includes('\n') ? [...old.matchAll(/\n(?=[^\r\n])/g)] : [];
  // An action may print its own indentation, which would not move with the rest.
  if (holdsAction(node, node.span('entry')) && /indent\b/.test(textOf(node, node.span('entry'))))
    return undefined;
  const shift = (by: number): Change[] =>
    lines.map(({ index }) => insertion(span.start + index + 1, ' '.repeat(by)));
  if (isBlock || typeof node.step === 'number' || leadOf(text, span.start).trim() === '')
    return [insertion(span.start, '- '), ...shift(2)];
  const { dash } = indentationAt(node);
  const gap = { start: afterIndicator(node), end: span.start };
  return [
    { span: gap, text: linesBelow(node, ['-'], columnOfEntry(node) + dash) + textOf(node, gap) },
    ...shift(dash),
  ];
}

export function addComment(node: Node, comment: string): Change[] | undefined {
  if (isInJson(node)) return undefined;
  const { text } = node.file;
  const { start } = node.span('entry');
  const lead = leadOf(text, start);
  const column = /^[ -]*$/.test(lead) || isInFlow(node) ? indentOf(lead) : columnOf(text, start);
  const lines = comment
    .split(/\r\n?|[\n\u0085\u2028\u2029]/)
    .map((line) => `${' '.repeat(column)}# ${line}`.trimEnd());
  return [insertion(lineStart(text, start), lines.map((line) => line + lineBreakOf(text)).join(''))];
}
