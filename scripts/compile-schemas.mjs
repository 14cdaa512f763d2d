/** Compiles schemas/ into standalone validators. */
export function setup() {}
