import type { Node } from '../../../model/node';
import type { SchemaBinding } from '../../../text/schema';
import { readKyvernoObjects } from './kinds';

export function readSchemaBindings(root: Node): SchemaBinding[] {
  return root.read(readKyvernoObjects).map(({ type, served }) => ({
    node: root,
    schema: served?.schema ?? type.schema,
    consequence: `the cluster will reject this ${type.noun}`,
  }));
}
