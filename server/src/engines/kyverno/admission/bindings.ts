import type { Node } from '../../../model/node';
import { schemaProblems, type SchemaBinding, type SchemaProblem } from '../../../text/schema';
import { readKyvernoObjects } from './kinds';

export function readSchemaBindings(root: Node): SchemaBinding[] {
  return root.read(readKyvernoObjects).map(({ type, served }) => ({
    node: root,
    schema: served?.schema ?? type.schema,
    consequence: `the cluster will reject this ${type.noun}`,
  }));
}

export function readSchemaProblems(root: Node): SchemaProblem[] {
  return root.read(readSchemaBindings).flatMap(schemaProblems);
}
