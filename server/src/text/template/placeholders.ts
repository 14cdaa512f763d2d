import type { Span } from '../../model/document';
import type { Step } from '../../model/value';
import { indentOf } from '../layout';

/** A variable of Zarf's or Flux's. */
export const PLACEHOLDER = /###ZARF_\w+###|\$\{[A-Za-z_]\w*(?:[:=/%#^,-][^{}\n]{0,200})?\}/;
/** No Kubernetes name holds a dollar sign, so there `$NS` and `$(NS)` are for `envsubst` or Kustomize to fill. */
export const BARE_VARIABLE =
  /(?<=\b(?:namespace|image|name|serviceAccountName)["']?: +["']?[\w./:-]{0,100}|^ {0,40}- +["']?)\$(?:[A-Z_][A-Z\d_]+\b|\([A-Z_][A-Z\d_]+\))/;

const SCRIPT_KEY = /^(?:command|args|cmd|script|source|run|shell)$/;
const SUBSTITUTED_BLOCK = /^(?:expression|values)/;
const KEY = /^([ -]*)["']?([\w./-]+)["']?:(?:\s+(.*))?$/;

export function isScriptKey(key: Step): boolean {
  return SCRIPT_KEY.test(String(key));
}

/** The parts of a text where `${NAME}` belongs to a shell or another program, and not to Flux. */
export function scriptSpans(text: string): Span[] {
  const spans: Span[] = [];
  let open: { start: number; column: number } | undefined;
  for (const { 0: line, index } of text.matchAll(/^.*\S/gm)) {
    const depth = indentOf(line) + (/^ *- /.test(line) ? 1 : 0);
    if (open && depth > open.column) continue;
    if (open) spans.push({ start: open.start, end: index });
    const [, lead = '', key = '', value = ''] = KEY.exec(line) ?? [];
    const isScript = SCRIPT_KEY.test(key) || (/^[|>]/.test(value) && !SUBSTITUTED_BLOCK.test(key));
    open = isScript ? { start: index, column: lead.length } : undefined;
  }
  if (open) spans.push({ start: open.start, end: text.length });
  for (const { 0: list, index } of text.matchAll(/\b(?:command|args)"?:\s*\[(?:"(?:[^"\\]|\\.)*"|[^\]"[])*/g))
    spans.push({ start: index, end: index + list.length });
  return spans;
}
