/** The keys of a JSON pointer (RFC 6901). */
export function pointerSteps(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function escapePointerStep(key: string): string {
  return key.replaceAll('~', '~0').replaceAll('/', '~1');
}
