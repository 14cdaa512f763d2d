import type { Part, SourceFile, Span } from './document';
import type { Node } from './node';
import type { Json } from './value';

export const SEVERITIES = ['error', 'warning', 'info', 'hint'] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Location {
  readonly file: SourceFile;
  readonly span: Span;
}

/** Something to underline: a node's value (its key, for a block map or list), a part of it, or a span. */
export type Target = Node | { readonly node: Node; readonly part: Part } | Location;

/** A change said in terms of values. `text/edits` turns it into the smallest change of text. */
export type Edit =
  /** Replaces the value, or adds it and any missing map above it. */
  | { readonly op: 'set'; readonly at: Node; readonly value: Json }
  /** Adds elements to a list, making it if it is absent. */
  | { readonly op: 'append'; readonly at: Node; readonly values: readonly Json[] }
  /** Removes a map entry, a list element or a whole document. An emptied collection stays as `[]` or `{}`. */
  | { readonly op: 'remove'; readonly at: Node }
  | { readonly op: 'rename-key'; readonly at: Node; readonly key: string }
  /** Makes the value the only element of a list. */
  | { readonly op: 'wrap-in-list'; readonly at: Node }
  /** Adds a comment line above an entry. */
  | { readonly op: 'comment'; readonly at: Node; readonly text: string }
  /** Adds YAML as a new document after the one that holds `at`. */
  | { readonly op: 'add-document'; readonly at: Node; readonly text: string }
  | { readonly op: 'replace-text'; readonly at: Location; readonly text: string }
  /** Never overwrites: the shell picks a free name. */
  | { readonly op: 'create-file'; readonly path: string; readonly text: string };

export interface Fix {
  readonly title: string;
  /** It cannot change what is exempt, so `--fix` and fix-all may apply it unseen. */
  readonly safe: boolean;
  readonly edits: readonly Edit[];
}

export interface Finding extends Location {
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  readonly related: readonly (Location & { readonly message: string })[];
  readonly fixes: readonly Fix[];
}
