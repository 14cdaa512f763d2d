import type { Span } from '../../model/document';
import type { Type } from './types';

/** Why an expression does not compile. `unsupported` is Carveout's lack, and never the author's mistake. */
export interface Problem {
  readonly type: 'syntax' | 'undeclared' | 'type' | 'result' | 'unsupported';
  readonly span: Span;
  /** A sentence without its full stop. */
  readonly message: string;
  /** What an undeclared name is used as. */
  readonly missing?: 'variable' | 'field' | 'function';
  /** The type that a result must have. */
  readonly wanted?: Type;
  /** What very likely belongs in `span`. */
  readonly replacement?: string;
}
