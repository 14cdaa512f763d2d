import { createContext, Script } from 'node:vm';

export const TIME_LIMIT_MS = 250;

/**
 * The patterns that ran out of time, each with the text that did it. This outlives every workspace on
 * purpose: slowness belongs to the pattern alone, and forgetting it would stall each keystroke again.
 */
const overruns = new Map<string, string>();

/** Runs one pattern under the time limit. */
export class GuardedRun {
  private readonly scope: { pattern: RegExp; text: string };
  private readonly script = new Script('pattern.test(text)');

  constructor(pattern: RegExp) {
    this.scope = { pattern, text: '' };
    createContext(this.scope);
  }

  /** Undefined past the limit. */
  test(text: string): boolean | undefined {
    this.scope.text = text;
    // The limit is wall time, so on a busy machine even a quick pattern can miss it once.
    const found = this.attempt() ?? this.attempt();
    if (found === undefined) overruns.set(this.scope.pattern.source, text);
    return found;
  }

  private attempt(): boolean | undefined {
    try {
      return this.script.runInContext(this.scope, { timeout: TIME_LIMIT_MS }) === true;
    } catch {
      return undefined;
    }
  }
}

/** The text on which the pattern once ran out of time. */
export function overrunOf(pattern: RegExp): string | undefined {
  return overruns.get(pattern.source);
}
