import { NOUNS, type Entry } from '../../engines/psa/config/entries';
import type { Fix } from '../../model/finding';
import type { Node } from '../../model/node';
import { display } from '../../model/unknown';
import { quote } from '../../model/wording';

/** An emptied list stays as `[]`, which the API server accepts. */
export function removeEntry({ list, name, node }: Entry): Fix {
  const title = `Remove the exemption for ${NOUNS[list]} ${quote(display(name))}`;
  return { title, safe: false, edits: [{ op: 'remove', at: node }] };
}

export function changeTo(at: Node, value: string): Fix {
  return { title: `Change to ${value}`, safe: false, edits: [{ op: 'set', at, value }] };
}
