import { stringify } from 'yaml';

export const yamlOf = (...objects: object[]) =>
  objects.map((object) => stringify(object, { lineWidth: 0, aliasDuplicateObjects: false })).join('---\n');

export function indented(text: string, spaces: number) {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}
