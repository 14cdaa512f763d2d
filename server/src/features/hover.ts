import type { Span } from '../model/document';
import { isList, isMap } from '../model/value';
import { askProviders } from '.';
import { contextAt } from './cursor';
import type { FileContext } from './provider';
import { explainerAt } from './topics';

export function hoverAt(context: FileContext, offset: number): { markdown: string; span: Span } | undefined {
  const cursor = contextAt(context, offset);
  if (!cursor) return undefined;
  const { node, part } = cursor;
  const span = node.span(part);
  const isBetweenEntries = part === 'value' && (isMap(node.value) || isList(node.value));
  if (offset < span.start || offset > span.end || isBetweenEntries) return undefined;
  const topic = part === 'value' && node.string ? explainerAt(cursor)(node.string) : undefined;
  const sections = [topic, ...askProviders(context, (provider) => [provider.hover?.(cursor)])];
  const texts = sections.flatMap((section) => section?.markdown ?? []);
  return texts.length > 0 ? { markdown: texts.join('\n\n---\n\n'), span } : undefined;
}
