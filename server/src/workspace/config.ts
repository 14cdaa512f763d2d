import type { Severity } from '../model/finding';

export interface Config {
  /** Severities in place of the rules' own. */
  readonly rules: Readonly<Record<string, Severity | 'off'>>;
}
