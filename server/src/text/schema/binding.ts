import type { Severity } from '../../model/finding';
import type { Node } from '../../model/node';

interface Consequence {
  /** A clause that reads well after "so": `the cluster will reject this exception`. */
  readonly consequence: string;
  /** An error, unless this says otherwise. */
  readonly severity?: Severity;
}

/** Says that a value must fit a schema, and what happens if it does not. */
export interface SchemaBinding extends Consequence {
  readonly node: Node;
  /** A file of `schemas/` without its suffix, or a definition in one: `common#/$defs/metadata`. */
  readonly schema: string;
  /** Where an unknown key has another effect than other problems, such as being ignored. */
  readonly unknownKey?: Consequence;
  /** The value is merged into another, as a patch is, so no key is required. */
  readonly partial?: boolean;
  /** What the author most likely meant by a wrong value, where the schema cannot tell. */
  readonly meant?: (node: Node) => string | undefined;
}
