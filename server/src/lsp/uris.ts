import { URI } from 'vscode-uri';

/** A file's path as the core spells it. What is not a file, like an untitled document, gets a label. */
export function pathOf(uri: string): string {
  if (!/^file:/i.test(uri)) return `<${uri}>`;
  const { authority, path } = URI.parse(uri);
  const host = authority === '' || authority === 'localhost' ? '' : `//${authority}`;
  // Clients disagree on the case of a drive letter, and a file must have one path.
  const local = path.replace(/^\/([a-z]):/i, (_, drive: string) => `${drive.toUpperCase()}:`);
  return `${host}${local}`.replace(/(?<=[^:])\/$/, '');
}

/** Undefined for a label that names no document, like that of a catalog policy. */
export function uriOf(path: string): string | undefined {
  if (!isLabel(path)) return URI.file(path).toString();
  return /^<([a-z][\w+.-]*:\S.*)>$/is.exec(path)?.[1];
}

export function isLabel(path: string): boolean {
  return path.startsWith('<');
}
