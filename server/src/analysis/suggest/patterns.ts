import { escapeRegex } from '../../expr/regex';
import { concat, isUnknown, shapeOf, textOf, type Gap, type Text } from '../../model/unknown';

/** The narrowest Kyverno wildcard for all that a text can become. A template's hole is written out again. */
export function wildcardFor(text: Text): Text {
  return spell(
    text,
    // A star cannot be escaped, and a question mark comes closest.
    (literal) => literal.replaceAll('*', '?'),
    ({ min, max }) => '?'.repeat(min) + (max > min ? '*' : ''),
  );
}

/** The same as a regular expression, without anchors. */
export function regexFor(text: Text): Text {
  return spell(text, escapeRegex, ({ alphabet = '', min, max }) => {
    const characters = /^\d+$/.test(alphabet) ? '[0-9]' : /[.-]/.test(alphabet) ? '[a-z0-9.-]' : '[a-z0-9]';
    return characters + (min === max ? `{${min}}` : min === 0 ? '*' : '+');
  });
}

/** What comes before the first part that the cluster generates. */
export function writtenPart(text: Text): Text {
  const shape = shapeOf(text);
  const end = shape.findIndex(isGenerated);
  return end < 0 ? text : concat(...shape.slice(0, end).map(textOf));
}

export function hasGeneratedPart(text: Text): boolean {
  return isUnknown(text) && shapeOf(text).some(isGenerated);
}

export function joined(texts: readonly Text[], separator: string): Text {
  return concat(...texts.flatMap((text, index) => (index > 0 ? [separator, text] : [text])));
}

function spell(text: Text, literal: (part: string) => string, generated: (gap: Gap) => Text): Text {
  return concat(
    ...shapeOf(text).map((part) => {
      if (typeof part === 'string') return literal(part);
      return isGenerated(part) ? generated(part) : textOf(part);
    }),
  );
}

function isGenerated(part: string | Gap): boolean {
  return typeof part !== 'string' && part.alphabet !== undefined;
}
