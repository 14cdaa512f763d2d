import type { Reader } from '../../../model/node';
import type { SchemaBinding } from '../../../text/schema';

export const readSchemaBindings: Reader<SchemaBinding> = () => [];
