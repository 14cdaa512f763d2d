/** HTML that is safe to show: `element` escapes every string put into it. */
export interface Markup {
  readonly html: string;
}

type Child = string | Markup | false | null | readonly Child[];
type Attributes = Readonly<Record<string, string | number | undefined>>;

const VOID = ['meta', 'input'];

export function element(name: string, attributes: Attributes, ...children: readonly Child[]): Markup {
  const listed = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : ` ${key}="${escape(String(value))}"`,
  );
  const open = `<${name}${listed.join('')}>`;
  return { html: VOID.includes(name) ? open : `${open}${htmlOf(children)}</${name}>` };
}

function htmlOf(child: Child): string {
  if (child === false || child === null) return '';
  if (typeof child === 'string') return escape(child);
  return 'html' in child ? child.html : child.map(htmlOf).join('');
}

function escape(text: string): string {
  return text
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('"', '&quot;');
}
