import type { Span } from '../../model/document';

export interface Token extends Span {
  readonly text: string;
  readonly sort: 'string' | 'number' | 'name' | 'symbol';
}

const TOKEN =
  /\/\/.*|([bB]?[rR](?:"""[^]*?"""|'''[^]*?'''|"[^"\n]*"|'[^'\n]*')|[bB]?(?:"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?))|(0x[\da-fA-F]+[uU]?|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?[uU]?)|(\w+)|[=!<>]=|&&|\|\||\S/g;

const KEYWORDS = ['in', 'true', 'false', 'null'];

/** Never fails, so it also serves half-typed text. Keywords are symbols. */
export function tokenize(source: string): Token[] {
  return [...source.matchAll(TOKEN)].flatMap(({ 0: text, 1: string, 2: number, 3: name, index }): Token[] => {
    const sort = string ? 'string' : number ? 'number' : name && !KEYWORDS.includes(name) ? 'name' : 'symbol';
    return text.startsWith('//') ? [] : [{ text, sort, start: index, end: index + text.length }];
  });
}

/**
 * An expression with the syntax that cel-js lacks blanked out, character for character, and what it takes
 * to put that syntax back. Names are blanked too, so that cel-js expands no macro.
 */
export class MaskedSource {
  readonly text: string;
  readonly tokens: readonly Token[];
  private readonly byStart = new Map<number, number>();
  private readonly byEnd = new Map<number, number>();
  private readonly typeNames = new Map<number, { name: string; start: number }>();

  constructor(source: string) {
    this.tokens = tokenize(source);
    const characters = source.split('');
    const open: boolean[] = [];
    this.tokens.forEach((token, index) => {
      this.byStart.set(token.start, index);
      this.byEnd.set(token.end, index);
      const previous = this.tokens[index - 1];
      if (token.sort === 'name') characters.fill('_', token.start, token.end);
      if (token.text === '{' && previous?.sort === 'name')
        characters.fill(' ', this.noteTypeName(index), token.start);
      if (['[', '{', '('].includes(token.text)) open.push(token.text !== '(');
      if ([']', '}', ')'].includes(token.text)) open.pop();
      const marksOptional =
        previous?.text === ',' ? open.at(-1) : ['[', '{', '.'].includes(previous?.text ?? '');
      if (token.text === '?' && marksOptional) characters[token.start] = ' ';
    });
    this.text = characters.join('');
  }

  /** The token `offset` places from the one that starts at `start`. */
  from(start: number, offset = 0): Token | undefined {
    return this.tokens[(this.byStart.get(start) ?? NaN) + offset];
  }

  /** The token `offset` places from the one that ends at `end`. */
  past(end: number, offset = 1): Token | undefined {
    return this.tokens[(this.byEnd.get(end) ?? NaN) + offset];
  }

  typeNameBefore(brace: number): { name: string; start: number } | undefined {
    return this.typeNames.get(brace);
  }

  /** The span with the parentheses that group it. */
  grouped(span: Span): Span {
    const [before, after] = [this.from(span.start, -1), this.past(span.end)];
    const groups = before?.text === '(' && after?.text === ')' && this.from(span.start, -2)?.sort !== 'name';
    return groups ? this.grouped({ start: before.start, end: after.end }) : span;
  }

  private noteTypeName(brace: number): number {
    let first = brace - 1;
    while (this.tokens[first - 1]?.text === '.' && this.tokens[first - 2]?.sort === 'name') first -= 2;
    const parts = this.tokens.slice(first, brace);
    const start = parts[0]?.start ?? 0;
    this.typeNames.set(this.tokens[brace]?.start ?? 0, {
      name: parts.map(({ text }) => text).join(''),
      start,
    });
    return start;
  }
}

export function endsOperand(token: Token | undefined): boolean {
  return token !== undefined && (token.sort !== 'symbol' || [')', ']', '}'].includes(token.text));
}
