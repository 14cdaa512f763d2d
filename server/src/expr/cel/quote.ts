import { concat, display, isUnknown, shapeOf, Unknown, type Text } from '../../model/unknown';

type Mark = "'" | '"';

/** What a file cannot hold as it is, and what could open a comment, a template action or a placeholder. */
const UNSAFE = /[#\p{C}\u2028\u2029]|\{(?=[{%]|$)|(?<=\$)\{/gu;

/** A CEL string literal. A gap is written as its label: the template action that fills it. */
export function celString(text: Text, mark: Mark = "'"): string {
  return display(celText(text, mark));
}

/** The same with its gaps left open, for an expression that is evaluated before it is written. */
export function celText(text: Text, mark: Mark = "'"): Text {
  if (!isUnknown(text)) return mark + escaped(text, mark) + mark;
  const shape = shapeOf(text).map((part) => (typeof part === 'string' ? escaped(part, mark) : part));
  return concat(mark, new Unknown(text.reason, text.cause, { shape }), mark);
}

function escaped(text: string, mark: Mark): string {
  return text
    .replaceAll('\\', '\\\\')
    .replaceAll(mark, `\\${mark}`)
    .replace(UNSAFE, (character) => {
      const code = (character.codePointAt(0) ?? 0).toString(16);
      return code.length > 4 ? `\\U${code.padStart(8, '0')}` : `\\u${code.padStart(4, '0')}`;
    });
}
