import { tooCostly } from '../../model/cost';
import { load } from '../../model/libraries';
import type { ASTNode, ParseError } from '@marcbachmann/cel-js';
import type { Span } from '../../model/document';
import { quote } from '../../model/wording';
import type { BinaryOperator, Expr, Item } from './ast';
import type { Problem } from './problem';
import { endsOperand, MaskedSource, type Token } from './tokens';
import { Uint, type CelValue } from './values';

const RELATIONS = ['==', '!=', '<', '<=', '>', '>=', 'in'];
/** Keeps every walk of the tree within the stack. */
const MOST_TOKENS = 3000;

/** `readString` may turn a string literal into another value. */
export function parseCel(
  source: string,
  readString: (text: string) => CelValue = (text) => text,
): Expr | Problem {
  const masked = new MaskedSource(source);
  const span = { start: 0, end: source.length };
  if (masked.tokens.length > MOST_TOKENS)
    return { type: 'unsupported', span, message: tooCostly('an expression', `${MOST_TOKENS} tokens`).reason };
  const library = load.cel();
  try {
    return new Converter(masked, readString).convert(library.parse(masked.text).ast);
  } catch (error) {
    if (error instanceof Misplaced) return unexpected(error.token, source);
    if (error instanceof library.ParseError) return problemOf(error, masked, source);
    return { type: 'unsupported', span, message: 'Carveout cannot read the expression' };
  }
}

function problemOf({ code, range, summary }: ParseError, masked: MaskedSource, source: string): Problem {
  const span = { start: range?.start ?? 0, end: range?.end ?? source.length };
  const token = masked.from(span.start);
  const startsWithDot = token?.text === '.' && !endsOperand(masked.from(span.start, -1));
  const isValidElsewhere =
    (startsWithDot && masked.past(token.end)?.sort !== 'symbol') ||
    token?.text === '`' ||
    /[rR]['"].*\\['"]|[bB][rR]['"]/.test(source);
  if (code === 'limit_exceeded')
    return { type: 'unsupported', span, message: tooCostly('an expression', 'depth and length').reason };
  if (isValidElsewhere)
    return { type: 'unsupported', span, message: 'Carveout cannot read this form of CEL' };
  return /expected_/.test(code) ? unexpected(token, source) : { type: 'syntax', span, message: summary };
}

const MEANT: Readonly<Record<string, string>> = {
  '=': '==',
  '&': '&&',
  '|': '||',
  and: '&&',
  or: '||',
  AND: '&&',
  OR: '||',
};

function unexpected(token: Token | undefined, source: string): Problem {
  const end = source.trimEnd().length;
  if (!token)
    return {
      type: 'syntax',
      span: { start: Math.max(end - 1, 0), end },
      message: 'The expression ends too early',
    };
  const replacement =
    Object.hasOwn(MEANT, token.text) && source[token.start - 1] !== '=' ? MEANT[token.text] : undefined;
  return { type: 'syntax', span: token, message: `${quote(token.text)} cannot stand here`, replacement };
}

/** Syntax that cel-js lets through and CEL does not. */
class Misplaced extends Error {
  constructor(readonly token: Token | undefined) {
    super();
  }
}

class Converter {
  constructor(
    private readonly source: MaskedSource,
    private readonly readString: (text: string) => CelValue,
  ) {}

  convert(node: ASTNode): Expr {
    const { start, end } = node;
    switch (node.op) {
      case 'value':
        return { kind: 'literal', value: this.literal(node.args), start, end };
      case 'id':
        return { kind: 'name', name: this.need(this.source.from(start)).text, start, end };
      case '.':
      case '.?': {
        const [target, fieldSpan] = [this.convert(node.args[0]), this.need(this.source.past(end, 0))];
        return {
          kind: 'select',
          target,
          field: fieldSpan.text,
          fieldSpan,
          optional: this.source.past(end, -1)?.text === '?',
          ...this.across(target, node),
        };
      }
      case '[]':
      case '[?]': {
        const [target, index] = [this.convert(node.args[0]), this.convert(node.args[1])];
        return {
          kind: 'index',
          target,
          index,
          optional: this.item(index).optional,
          start: this.source.grouped(target).start,
          end,
        };
      }
      case 'call':
        return this.call(node, undefined, node.args[1]);
      case 'rcall':
        return this.call(node, this.convert(node.args[1]), node.args[2]);
      case 'list':
        return { kind: 'list', items: node.args.map((item) => this.item(this.convert(item))), start, end };
      case 'map':
        return this.map(node, node.args);
      case '?:': {
        const [test, yes, no] = [
          this.convert(node.args[0]),
          this.convert(node.args[1]),
          this.convert(node.args[2]),
        ];
        // Between `?` and `:`, another conditional needs parentheses.
        if (yes.kind === 'conditional' && this.source.grouped(yes) === yes)
          throw new Misplaced(this.source.past(this.source.grouped(yes.test).end));
        return { kind: 'conditional', test, yes, no, ...this.across(test, no) };
      }
      case '!_':
      case '-_': {
        const operand = this.convert(node.args);
        return {
          kind: 'unary',
          operator: node.op === '!_' ? '!' : '-',
          operand,
          start,
          end: this.source.grouped(operand).end,
        };
      }
      default:
        return this.binary(node.op, this.convert(node.args[0]), this.convert(node.args[1]));
    }
  }

  private literal(value: unknown): CelValue {
    if (typeof value === 'string') return this.readString(value);
    const isUnsigned = typeof value === 'object' && value !== null && !(value instanceof Uint8Array);
    return isUnsigned ? new Uint((value as { value: bigint }).value) : (value as CelValue);
  }

  private binary(operator: BinaryOperator, left: Expr, right: Expr): Expr {
    // cel-js binds `<` and `in` tighter than `==`; in CEL all relations are one level, from the left.
    const chained =
      right.kind === 'binary' && RELATIONS.includes(operator) && RELATIONS.includes(right.operator);
    if (chained && this.source.grouped(right) === right)
      return this.binary(right.operator, this.binary(operator, left, right.left), right.right);
    const operatorSpan = this.need(this.source.past(this.source.grouped(left).end));
    return { kind: 'binary', operator, operatorSpan, left, right, ...this.across(left, right) };
  }

  private call({ start, end }: Span, target: Expr | undefined, args: readonly ASTNode[]): Expr {
    const receiver = target && this.source.grouped(target);
    const nameSpan = this.need(receiver ? this.source.past(receiver.end, 2) : this.source.from(start));
    if (nameSpan.sort !== 'name') throw new Misplaced(nameSpan);
    if (this.source.past(end, -1)?.text === ',') throw new Misplaced(this.source.past(end, -1));
    return {
      kind: 'call',
      target,
      name: nameSpan.text,
      nameSpan,
      args: args.map((arg) => this.convert(arg)),
      start: receiver?.start ?? start,
      end,
    };
  }

  private map({ start, end }: Span, written: readonly (readonly [ASTNode, ASTNode])[]): Expr {
    const type = this.source.typeNameBefore(start);
    const entries = written.map(([rawKey, value]) => {
      const name = this.convert(rawKey);
      if (type && name.kind !== 'name') throw new Misplaced(this.source.from(name.start));
      const key: Expr =
        type && name.kind === 'name'
          ? { kind: 'literal', value: name.name, start: name.start, end: name.end }
          : name;
      return { key, value: this.convert(value), optional: this.item(key).optional };
    });
    return { kind: 'map', typeName: type?.name, entries, start: type?.start ?? start, end };
  }

  private item(value: Expr): Item {
    return { value, optional: this.source.from(this.source.grouped(value).start, -1)?.text === '?' };
  }

  private across(first: Span, last: Span): Span {
    const end = 'kind' in last ? this.source.grouped(last).end : last.end;
    return { start: this.source.grouped(first).start, end };
  }

  private need(token: Token | undefined): Token {
    if (!token) throw new Error('The two readings of the expression differ.');
    return token;
  }
}
