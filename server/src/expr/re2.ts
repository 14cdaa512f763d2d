import { load } from '../model/libraries';
import type { RE2JS } from 're2js';

/** A regular expression as Go reads it. Matching takes linear time. */
export class GoRegex {
  constructor(private readonly compiled: RE2JS) {}

  /** Whether it matches anywhere in `text`. */
  test(text: string): boolean {
    return this.compiled.matcher(text).find();
  }

  /** The first `limit` matches; all of them if `limit` is negative. */
  findAll(text: string, limit = -1): string[] {
    const found: string[] = [];
    for (const match of this.matches(text)) {
      if (found.length === limit) break;
      found.push(text.slice(match.start, match.end));
    }
    return found;
  }

  /** Go's ReplaceAllString: `$1`, `${1}` and `$name` stand for groups, unless `literal`. */
  replaceAll(text: string, replacement: string, literal = false): string {
    let [result, copied] = ['', 0];
    for (const { start, end, group } of this.matches(text)) {
      const expanded = literal
        ? replacement
        : replacement.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (whole, braced?: string, bare?: string) =>
            whole === '$$' ? '$' : group(braced ?? bare ?? ''),
          );
      result += text.slice(copied, start) + expanded;
      copied = end;
    }
    return result + text.slice(copied);
  }

  private *matches(text: string): Generator<{ start: number; end: number; group: (name: string) => string }> {
    const matcher = this.compiled.matcher(text);
    const named = this.compiled.namedGroups();
    const group = (name: string): string => {
      const index = /^(0|[1-9]\d*)$/.test(name)
        ? Number(name)
        : Object.hasOwn(named, name)
          ? named[name]
          : undefined;
      return index === undefined || index > matcher.groupCount() ? '' : (matcher.group(index) ?? '');
    };
    for (let previousEnd = -1; matcher.find(); previousEnd = matcher.end()) {
      // Go drops an empty match that touches the match before it.
      if (matcher.end() !== previousEnd) yield { start: matcher.start(), end: matcher.end(), group };
    }
  }
}

/** The compiled pattern, or why Go refuses it. */
export function compileGoRegex(pattern: string): GoRegex | { readonly error: string } {
  try {
    return new GoRegex(load.re2().RE2JS.compile(pattern));
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}
