/** Whether the text of an expression reads more of the request's Namespace than its name. */
export function readsNamespaceObject(text: string): boolean {
  return /\bnamespaceObject\b(?!\.metadata\.name\b)/.test(text);
}
