/** `1 container`, `3 containers` */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** `a, b and c`; past `limit` items, `a, b, c and 4 more`. */
export function listOf(
  items: readonly string[],
  conjunction: 'and' | 'or' = 'and',
  limit = Infinity,
): string {
  const shown = items.length > limit ? [...items.slice(0, limit), `${items.length - limit} more`] : items;
  return shown.length < 2
    ? shown.join('')
    : `${shown.slice(0, -1).join(', ')} ${conjunction} ${shown.at(-1)}`;
}

export function quote(text: string): string {
  return `"${text}"`;
}

/** A sentence without its full stop, to go on from. */
export function clauseOf(sentence: string): string {
  return sentence.replace(/\.$/, '');
}

/** A sentence to stand after a colon. Only an ordinary first word loses its capital, never a name. */
export function afterColon(sentence: string): string {
  return sentence.replace(/^(An?|The|It|Its|No|Without|Condition)\b(?= )/, (word) => word.toLowerCase());
}
