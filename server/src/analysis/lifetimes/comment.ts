import type { Target } from '../../model/finding';
import type { Node } from '../../model/node';
import { RECORD_FIELDS, type RecordField } from '../../model/settings';
import { Unknown, type Text } from '../../model/unknown';
import { isList } from '../../model/value';
import { lineEnd } from '../../text/layout';

/** One recorded value, and where it is written. */
export interface Note {
  readonly value: Text;
  readonly at: Target;
}

type Notes = Partial<Record<RecordField, Note>>;

const KEY = new RegExp(`(?:^|[;,])\\s*(${RECORD_FIELDS.join('|')})\\s*:`, 'gi');
const PLACEHOLDER = /\{\{|\$\{|###ZARF/;

/** `# owner: …; reason: …; expires: …` above or beside an entry. One on its list speaks for every entry. */
export function commentNotes(node: Node): Notes {
  return { ...(node.parent && isList(node.parent.value) && notesAt(node.parent)), ...notesAt(node) };
}

export function commentText(values: Partial<Record<RecordField, string>>): string {
  return (['owner', 'reason', 'ticket', 'expires'] as const)
    .flatMap((field) => (values[field] === undefined ? [] : `${field}: ${values[field]}`))
    .join('; ');
}

function notesAt(node: Node): Notes {
  const notes: Notes = {};
  for (const comment of node.doc.comments(node.path)) {
    const keys = [...comment.matchAll(KEY)];
    for (const [position, { 0: lead, 1: key = '', index }] of keys.entries()) {
      const written = comment.slice(index + lead.length, keys[position + 1]?.index);
      const text = written.trim().replace(/\s*;$/, '');
      if (text === '') continue;
      const value = PLACEHOLDER.test(text)
        ? new Unknown('a template fills it in', 'template', {
            shape: [{ label: text, min: 0, max: Infinity }],
          })
        : text.replace(/^(["'])(.*)\1$/, '$2');
      notes[key.toLowerCase() as RecordField] = {
        value,
        at: placeOf(node, comment, comment.indexOf(text, index + lead.length), text.length),
      };
    }
  }
  return notes;
}

function placeOf(node: Node, comment: string, offset: number, length: number): Target {
  const { file } = node;
  const found = file.text.lastIndexOf(comment, lineEnd(file.text, node.span('entry').start));
  return found < 0 ? node : { file, span: { start: found + offset, end: found + offset + length } };
}
