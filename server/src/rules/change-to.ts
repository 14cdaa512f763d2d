import type { Fix } from '../model/finding';
import type { Node } from '../model/node';

/** The fix for a misspelt or mistaken value. What was meant is a guess, so it is never safe. */
export function changeTo(at: Node, value: string): Fix {
  return { title: `Change to ${value}`, safe: false, edits: [{ op: 'set', at, value }] };
}
