import type { Topic } from '../model/topic';

/** Markdown that is safe to show. Build it with `md`, which escapes all that is put into it. */
export interface Markdown {
  readonly markdown: string;
}

type Piece = string | number | Markdown;

/** In a pull request's comment, it would notify that person or team. */
const MENTION = /(?<![a-z\d])@[a-z\d][a-z\d/-]*(?:@[a-z\d/-]*)*/gi;

/** md`**${name}** covers ${code(image)}`: the literal parts are Markdown, and strings stay text. */
export function md(literals: TemplateStringsArray, ...pieces: readonly Piece[]): Markdown {
  return { markdown: String.raw({ raw: literals }, ...pieces.map(sourceOf)) };
}

function sourceOf(piece: Piece): string {
  if (typeof piece === 'object') return piece.markdown;
  return oneLine(String(piece))
    .replace(/[\\`*_[\]<>#|~&$]|:(?=\/\/)|(?<=www)\.|^[-+=]|(?<=^\d+)[.)](?= )/g, '\\$&')
    .replace(MENTION, '`$&`')
    .replace(/^ +/, ' ');
}

function oneLine(text: string): string {
  return text.replace(/[\r\n\t]+/g, ' ');
}

export function code(text: string): Markdown {
  const fence = fenceFor(text, 1);
  const padding = text === '' || text.includes('`') ? ' ' : '';
  return { markdown: `${fence}${padding}${oneLine(text)}${padding}${fence}` };
}

export function codeBlock(text: string, language = 'yaml'): Markdown {
  const fence = fenceFor(text, 3);
  return { markdown: `${fence}${language}\n${text.trimEnd()}\n${fence}` };
}

function fenceFor(text: string, shortest: number): string {
  const runs = text.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), shortest));
}

export function bullets(items: readonly Piece[]): Markdown {
  return { markdown: items.map((item) => `- ${sourceOf(item)}`).join('\n') };
}

/** Leaves out what is undefined or empty. */
export function paragraphs(...pieces: readonly (Piece | undefined)[]): Markdown {
  const sources = pieces.map((piece) => sourceOf(piece ?? ''));
  return { markdown: sources.filter((source) => source !== '').join('\n\n') };
}

/** The hover of a control or policy. */
export function describeTopic(topic: Topic): Markdown {
  return paragraphs(
    md`**${topic.name}** (${topic.level} level)`,
    topic.checks,
    md`**Allowed:** ${topic.allowed}`,
    md`**Risk of waiving it:** ${topic.risk}`,
    codeBlock(topic.example),
  );
}
