/** Markup that is safe to show. Build it with `html`, which escapes every string put into it. */
export interface Html {
  readonly markup: string;
}

type Piece = string | number | Html | readonly Html[] | undefined;

export function html(literals: TemplateStringsArray, ...pieces: readonly Piece[]): Html {
  return { markup: String.raw({ raw: literals }, ...pieces.map(markupOf)) };
}

function markupOf(piece: Piece): string {
  if (typeof piece !== 'object') return String(piece ?? '').replace(/[&<>"']/g, entity);
  return 'markup' in piece ? piece.markup : piece.map(markupOf).join('');
}

function entity(character: string): string {
  return `&#${character.charCodeAt(0)};`;
}
