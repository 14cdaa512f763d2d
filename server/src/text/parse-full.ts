import { load } from '../model/libraries';
import type { CST, Pair, ParsedNode, Scalar as YamlScalar, YAMLError, YAMLSeq } from 'yaml';
import type { TextProblem } from '../model/document';
import { lineEnd, trimmedEnd } from './layout';
import {
  limitProblem,
  MOST_CHARACTERS_OF_UNUSUAL_YAML,
  MOST_NESTING,
  MOST_TOKENS_OF_UNUSUAL_YAML,
} from './limits';
import { plainValue } from './scalars';
import { plainScalar } from './tree';
import type { Entry, Item, Parsed, Scalar, ScalarStyle, Tree } from './tree';

const STYLES: Readonly<Record<string, ScalarStyle>> = {
  QUOTE_SINGLE: 'single',
  QUOTE_DOUBLE: 'double',
  BLOCK_LITERAL: 'literal',
  BLOCK_FOLDED: 'folded',
};

const MISPLACED_COLON =
  'This line does not fit under the one above: check its indentation, and quote a value that holds ": "';
const NOT_AN_ENTRY = 'Expected "key: value" here: check the colon, the space after it and the indentation';
const UNQUOTED_BRACES = 'A value that starts with "{{" is read as a map: put it in quotes';
const PLAIN_WORDS: Readonly<Record<string, string>> = {
  BLOCK_AS_IMPLICIT_KEY: MISPLACED_COLON,
  MULTILINE_IMPLICIT_KEY: NOT_AN_ENTRY,
  TAB_AS_INDENT: 'A tab indents this line, and YAML takes only spaces',
};

/** Reads any YAML document with the `yaml` library, which also recovers from errors. */
export function parseFull(text: string): Parsed {
  const start = { start: 0, end: lineEnd(text, 0) };
  if (text.length > MOST_CHARACTERS_OF_UNUSUAL_YAML)
    return { tree: undefined, problem: limitProblem('unusual', start) };

  // Deep nesting can abort the process inside the composer, so the parser's stack is watched.
  const { Composer, Lexer, Parser } = load.yaml();
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  let lexemes = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++lexemes > MOST_TOKENS_OF_UNUSUAL_YAML)
      return { tree: undefined, problem: limitProblem('unusual', start) };
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MOST_NESTING) {
      const span = { start: parser.offset - 1, end: parser.offset };
      return { tree: undefined, problem: limitProblem('nesting', span) };
    }
  }
  tokens.push(...parser.end());

  // The library's own search for equal keys is quadratic.
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false, keepSourceTokens: true });
  const [document] = composer.compose(tokens, true, text.length);
  const converter = new Converter(text);
  const tree = document?.contents ? converter.convert(document.contents, 0) : undefined;
  const errors = (document?.errors ?? []).filter(troublesKubernetes).map((error) => problemOf(error, text));
  const [problem] = [...converter.problems, ...errors].sort((a, b) => a.span.start - b.span.start);
  return problem ? { tree, problem } : { tree };
}

/** Kubernetes needs no space between a closing quote or bracket and a comment. */
function troublesKubernetes({ code, message }: YAMLError): boolean {
  return code !== 'MISSING_CHAR' || !message.startsWith('Comments');
}

function problemOf({ code, message, pos }: YAMLError, text: string): TextProblem {
  const visible = text.slice(pos[0], lineEnd(text, pos[0])).trim() !== '';
  const start = visible ? pos[0] : Math.max(0, trimmedEnd(text, 0, Math.min(pos[0], text.length)) - 1);
  const end = Math.max(start + 1, Math.min(pos[1], lineEnd(text, start)));
  const words = message.startsWith('Implicit map keys') ? NOT_AN_ENTRY : (PLAIN_WORDS[code] ?? message);
  return { type: 'syntax', message: words, span: { start, end } };
}

class Converter {
  private readonly yaml = load.yaml();
  readonly problems: TextProblem[] = [];
  private readonly anchors = new Map<string, Tree>();

  constructor(private readonly text: string) {}

  /** `after` is where a value that is not written belongs. */
  convert(node: ParsedNode | null, after: number): Tree {
    if (!node) return plainScalar(null, after);
    const [start, end] = node.range;
    if (this.yaml.isAlias(node)) {
      const target = this.anchors.get(node.source);
      if (target) return { type: 'alias', target, start, end };
      const message = `*${node.source} is read as an alias, but no anchor above has that name. Quote it if it is text`;
      this.problems.push({ type: 'syntax', message, span: { start, end } });
      return plainScalar(null, start, end);
    }
    const tree = this.yaml.isScalar(node) ? this.scalar(node, after) : this.collection(node);
    if (node.anchor) this.anchors.set(node.anchor, tree);
    return tree;
  }

  private scalar(node: YamlScalar.Parsed, after: number): Scalar {
    const [start, end] = node.range;
    const style = STYLES[node.type ?? ''] ?? 'plain';
    const typed = node.tag ? /:(?:int|float|bool|null)$/.test(node.tag) : style === 'plain';
    const value = typed ? plainValue(node.source) : node.source;
    if (start === end) return plainScalar(value, after);
    if (
      (style === 'single' || style === 'double') &&
      (end - start < 2 || this.text[end - 1] !== this.text[start])
    ) {
      const span = { start, end: lineEnd(this.text, start) };
      this.problems.push({ type: 'syntax', message: 'This quote is never closed', span });
    }
    return { type: 'scalar', style, value, start, end: trimmedEnd(this.text, start, end) };
  }

  private collection(node: ParsedNode): Tree {
    const flow = (this.yaml.isMap(node) || this.yaml.isSeq(node)) && node.flow === true;
    const bounds = (children: readonly Item[]): { start: number; end: number } => ({
      start: flow ? node.range[0] : (children[0]?.start ?? node.range[0]),
      end: flow ? node.range[1] : (children.at(-1)?.value.end ?? node.range[1]),
    });
    if (this.yaml.isSeq(node)) {
      const items = this.items(node);
      return { type: 'list', flow, items, ...bounds(items) };
    }
    const entries = this.yaml.isMap(node) ? node.items.map((pair) => this.entry(pair, node.range[0])) : [];
    return { type: 'map', flow, entries, ...bounds(entries) };
  }

  private items({ items, srcToken }: YAMLSeq.Parsed): Item[] {
    const sources = srcToken?.type === 'block-seq' ? srcToken.items : [];
    const dashes = sources.flatMap(({ start }) => start.filter((token) => token.type === 'seq-item-ind'));
    return items.map((item, index) => {
      const dash = dashes[index]?.offset;
      const value = this.convert(item, dash === undefined ? item.range[0] : dash + 1);
      return { start: Math.min(dash ?? value.start, value.start), value };
    });
  }

  private entry(pair: Pair<ParsedNode, ParsedNode | null>, mapStart: number): Entry {
    const key = this.convert(pair.key, (pair.key as ParsedNode | null)?.range[0] ?? mapStart);
    const { start, end } = key;
    const written = key.type === 'alias' ? key.target : key;
    if (written.type !== 'scalar')
      this.problems.push({
        type: 'syntax',
        message: this.text.startsWith('{{', start - 1) ? UNQUOTED_BRACES : 'A key cannot be a map or a list',
        span: { start, end },
      });
    const colon = pair.srcToken?.sep?.find((token) => token.type === 'map-value-ind');
    const name =
      written.type === 'scalar' && typeof written.value !== 'object' ? String(written.value) : 'null';
    return {
      start,
      name,
      key: { start, end },
      value: this.convert(pair.value, colon ? colon.offset + 1 : end),
    };
  }
}
