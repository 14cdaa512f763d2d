export type { SchemaBinding } from './binding';
export { isLeftToTemplate } from './emptied';
export { schemaAt, type SchemaInfo } from './lookup';
export { schemaProblems, type ProblemType, type SchemaProblem } from './problems';
