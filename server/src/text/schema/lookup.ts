import { perObject } from '../../model/memo';
import type { Json, Path, Step } from '../../model/value';
import type { SchemaBinding } from './binding';
import { SCHEMAS } from './generated/schemas.cjs';

export type JsonType = 'object' | 'array' | 'string' | 'integer' | 'number' | 'boolean' | 'null';

/** A key that people write in a map where it does not belong. */
interface Misplaced {
  /** Whole sentences: why, and what to do. */
  readonly advice: string;
  /** Where it belongs, from the map that holds it. `..` goes up, and `-` is a new list element. */
  readonly moveTo?: readonly string[];
}

interface Source {
  readonly $ref?: string;
  readonly $defs?: Readonly<Record<string, Source>>;
  readonly description?: string;
  readonly type?: JsonType | readonly JsonType[];
  readonly enum?: readonly Json[];
  readonly const?: Json;
  readonly examples?: readonly Json[];
  readonly default?: Json;
  readonly required?: readonly string[];
  readonly properties?: Readonly<Record<string, Source>>;
  readonly additionalProperties?: boolean | Source;
  readonly items?: Source;
  readonly 'x-advice'?: string;
  readonly 'x-misplaced'?: Readonly<Record<string, Misplaced>>;
  readonly 'x-since'?: string;
}

/** What a schema says of one place. */
export interface SchemaInfo {
  readonly description: string | undefined;
  /** Empty where any type will do. */
  readonly types: readonly JsonType[];
  /** The only values allowed. */
  readonly enum: readonly Json[] | undefined;
  /** Values to offer where others are allowed too. */
  readonly examples: readonly Json[];
  readonly default: Json | undefined;
  readonly keys: readonly string[];
  readonly required: readonly string[];
  /** A sentence that says what a valid value looks like. */
  readonly advice: string | undefined;
  readonly misplaced: ReadonlyMap<string, Misplaced>;
  /** The engine release that added this field. */
  readonly since: string | undefined;
  /** One step down: a key, or any index. */
  at(step: Step): SchemaInfo | undefined;
}

/** What the schema says of `path`, which starts at the binding's node. The value need not exist. */
export function schemaAt({ schema }: Pick<SchemaBinding, 'schema'>, path: Path): SchemaInfo | undefined {
  const { name, pointer } = splitReference(schema);
  const [, layer] = withReferences([name, { $ref: pointer }]);
  const start = layer && topInfo(layer[1])(layer[0]);
  return path.reduce<SchemaInfo | undefined>((info, step) => info?.at(step), start);
}

/** Each info keeps those below it, so a schema is taken apart once. */
const topInfo = perObject((source: Source) => {
  let info: SchemaInfo | undefined;
  return (file: string): SchemaInfo => (info ??= infoOf([[file, source]]));
});

/** `common.schema.json#/$defs/metadata`; the suffix and either half may be left out. */
export function splitReference(reference: string): { name: string; pointer: string } {
  const [file = '', fragment = ''] = reference.split('#');
  return { name: file.replace(/^\.\/|\.schema\.json$/g, ''), pointer: `#${fragment}` };
}

/** A piece of schema and the file that its references start from. */
type Layer = readonly [file: string, source: Source];

/** A piece of schema, followed by all that it refers to. */
function withReferences(layer: Layer): Layer[] {
  const [file, { $ref }] = layer;
  if ($ref === undefined) return [layer];
  const { name, pointer } = splitReference($ref);
  const target = pointer
    .split('/')
    .slice(1)
    .reduce(
      (inner, step) => (inner as Record<string, unknown> | undefined)?.[step],
      SCHEMAS[name || file]?.source(),
    );
  if (target === undefined) throw new Error(`There is no schema ${name || file}${pointer}.`);
  return [layer, ...withReferences([name || file, target as Source])];
}

function infoOf(written: readonly Layer[]): SchemaInfo {
  const layers = written.flatMap(withReferences);
  const sources = layers.map(([, source]) => source);
  const merged = sources.reduceRight<Source>((all, source) => ({ ...all, ...source }), {});
  const children = new Map<Step, SchemaInfo | undefined>();
  return {
    description: merged.description,
    types: [merged.type ?? []].flat(),
    enum: merged.const === undefined ? merged.enum : [merged.const],
    examples: merged.examples ?? [],
    default: merged.default,
    keys: [...new Set(sources.flatMap(({ properties }) => Object.keys(properties ?? {})))],
    required: sources.flatMap(({ required }) => required ?? []),
    advice: merged['x-advice'],
    misplaced: new Map(Object.entries(merged['x-misplaced'] ?? {})),
    since: merged['x-since'],
    at(step) {
      // All indexes are alike, and so are all keys that the schema does not name.
      const key = typeof step === 'number' ? 0 : this.keys.includes(step) ? step : '';
      if (children.has(key)) return children.get(key);
      const below = layers.flatMap(([file, source]): Layer[] => {
        const inner = childOf(source, step);
        return inner ? [[file, inner]] : [];
      });
      children.set(key, below.length > 0 ? infoOf(below) : undefined);
      return children.get(key);
    },
  };
}

function childOf({ items, properties, additionalProperties }: Source, step: Step): Source | undefined {
  if (typeof step === 'number') return items;
  if (properties && Object.hasOwn(properties, step)) return properties[step];
  return typeof additionalProperties === 'object' ? additionalProperties : undefined;
}
