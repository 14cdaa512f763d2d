import { isKnown, truthOfValue, type Term } from './term';

const MOST_CHOICES = 400;

/** The conditions that one path through a template has decided so far. */
export class Choices {
  constructor(
    private readonly truths: ReadonlyMap<string, boolean> = new Map(),
    /** What a symbol was taken to equal. */
    private readonly values: ReadonlyMap<string, string> = new Map(),
    /** Decided as a whole while their parts are still open. */
    private readonly compounds: readonly Term[] = [],
  ) {}

  truthOf(term: Term): boolean | undefined {
    return truthOfValue(term) ?? this.truths.get(term.symbol) ?? this.truthOfParts(term);
  }

  /** Undefined if that contradicts an earlier choice. */
  assuming(term: Term, truth: boolean): Choices | undefined {
    const known = this.truthOf(term);
    if (known !== undefined) return known === truth ? this : undefined;
    if (this.truths.size > MOST_CHOICES) return this;
    const { name = '', args = [] } = term.call ?? {};
    const truths = new Map(this.truths).set(term.symbol, truth);
    const equality = truth === (name === 'eq') ? equalityOf(term) : undefined;
    const values = equality ? new Map(this.values).set(...equality) : this.values;
    let next: Choices | undefined = new Choices(
      truths,
      values,
      /^(?:and|or)$/.test(name) ? [...this.compounds, term] : this.compounds,
    );
    if (name === 'not' || name === 'empty' || name === (truth ? 'and' : 'or'))
      for (const arg of args) next = next?.assuming(arg, name === 'and' || (name !== 'or' && !truth));
    return next?.isConsistent() ? next : undefined;
  }

  private isConsistent(): boolean {
    return this.compounds.every((term) => this.truthOfParts(term) !== !this.truths.get(term.symbol));
  }

  private truthOfParts(term: Term): boolean | undefined {
    const { name = '', args = [] } = term.call ?? {};
    const equality = equalityOf(term);
    if (equality)
      return this.values.has(equality[0])
        ? (this.values.get(equality[0]) === equality[1]) === (name === 'eq')
        : undefined;
    if (!/^(?:and|or|not|empty)$/.test(name)) return undefined;
    const truths = args.map((arg) => this.truthOf(arg));
    if (name === 'not' || name === 'empty') return truths[0] === undefined ? undefined : !truths[0];
    const decisive = name === 'or';
    return truths.includes(decisive) ? decisive : truths.includes(undefined) ? undefined : !decisive;
  }
}

/** The symbol and the constant of `eq X "constant"` or `ne X "constant"`. */
function equalityOf({ call }: Term): [symbol: string, constant: string] | undefined {
  if ((call?.name !== 'eq' && call?.name !== 'ne') || call.args.length !== 2) return undefined;
  const constant = call.args.find(isKnown);
  const other = call.args.find((arg) => arg !== constant);
  return constant && other && [other.symbol, JSON.stringify(constant.value)];
}
