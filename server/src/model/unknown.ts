/** Why a value cannot be known from the files. */
export type Cause =
  | 'template' // a Helm action or a placeholder fills it in later
  | 'generated' // the cluster invents it, like a Pod's name suffix
  | 'outside' // it lives in the cluster, a registry or the clock
  | 'order' // it depends on an order that the engine leaves undefined
  | 'unsupported' // Carveout cannot compute it
  | 'limit'; // computing it would pass a cost limit

/** A run of characters that is filled in later. */
export interface Gap {
  /** How to show it: `<suffix>`, `{{ .Release.Name }}`. */
  readonly label: string;
  readonly min: number;
  readonly max: number;
  /** The characters it may hold; any, when absent. */
  readonly alphabet?: string;
  /** Gaps with one symbol hold the same text wherever they stand. */
  readonly symbol?: string;
}

/** The set of strings that a partly known string can become. */
export type Shape = readonly (string | Gap)[];

interface UnknownDetail {
  /** The policy that the reason names as the one that may have changed the value. */
  readonly blames?: string;
  readonly shape?: Shape;
  /** `items` marks a list element that stands for any number of elements, or none. */
  readonly standsFor?: 'anything' | 'string' | 'items';
}

/** The third answer. Test for it with `isUnknown`; it is never "no" and never "absent". */
export class Unknown {
  readonly shape: Shape | undefined;
  readonly blames: string | undefined;
  readonly standsFor: 'anything' | 'string' | 'items';

  /** `reason` is a clause that reads well after "unknown: ". */
  constructor(
    readonly reason: string,
    readonly cause: Cause = 'outside',
    detail: UnknownDetail = {},
  ) {
    this.shape = detail.shape;
    this.blames = detail.blames;
    this.standsFor = detail.standsFor ?? 'anything';
  }

  /** The same reason with nothing known of the content: what lies below this value. */
  get opaque(): Unknown {
    return this.shape || this.standsFor !== 'anything'
      ? new Unknown(this.reason, this.cause, { blames: this.blames })
      : this;
  }

  get asItems(): Unknown {
    return new Unknown(this.reason, this.cause, { standsFor: 'items', blames: this.blames });
  }

  get prefix(): string {
    const first = this.shape?.[0];
    return typeof first === 'string' ? first : '';
  }

  get suffix(): string {
    const last = this.shape?.at(-1);
    return typeof last === 'string' ? last : '';
  }
}

export function isUnknown(value: unknown): value is Unknown {
  return value instanceof Unknown;
}

/** A string, or what is known of one. */
export type Text = string | Unknown;

const ANY_TEXT: Gap = { label: '<unknown>', min: 0, max: Infinity };

export function shapeOf(text: Text): Shape {
  return typeof text === 'string' ? [text] : (text.shape ?? [ANY_TEXT]);
}

/** One part of a shape as a text of its own. */
export function textOf(part: string | Gap): Text {
  if (typeof part === 'string') return part;
  return new Unknown(`a template writes ${part.label}`, 'template', { shape: [part], standsFor: 'string' });
}

export function prefixOf(text: Text): string {
  return typeof text === 'string' ? text : text.prefix;
}

/** For people: `agent-<hash>-<suffix>`. */
export function display(text: Text): string {
  if (typeof text === 'string') return text;
  return shapeOf(text)
    .map((part) => (typeof part === 'string' ? part : part.label))
    .join('');
}

/** Joins texts. The result is unknown for the reason of the first unknown part. */
export function concat(...texts: readonly Text[]): Text {
  const shape: (string | Gap)[] = [];
  for (const part of texts.flatMap(shapeOf)) {
    const last = shape.at(-1);
    if (typeof part === 'string' && typeof last === 'string') shape[shape.length - 1] = last + part;
    else if (part !== '') shape.push(part);
  }
  const unknown = texts.find(isUnknown);
  if (unknown) return new Unknown(unknown.reason, unknown.cause, { shape, standsFor: 'string' });
  return typeof shape[0] === 'string' ? shape[0] : '';
}

/** One string of the set, for an example in a message. Never decide a match with it. */
export function sampleOf(text: Text): string {
  return shapeOf(text)
    .map((part) => (typeof part === 'string' ? part : sampleGap(part)))
    .join('');
}

function sampleGap({ alphabet, min, max }: Gap): string {
  if (alphabet === undefined) return 'example'.padEnd(min, 'x').slice(0, max);
  const length = Number.isFinite(max) ? max : Math.max(min, 1);
  return Array.from({ length }, (_, index) => alphabet[(index * 7 + 3) % alphabet.length]).join('');
}

/** A template's symbol means one value only within one release. A variable of Flux's or Zarf's has no such bounds. */
export function symbolIn(release: string | undefined, symbol: string): string {
  return release === undefined || /^(\$\{|###)/.test(symbol) ? symbol : `${symbol} in ${release}`;
}
