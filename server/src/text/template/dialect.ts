import type { SourceFile } from '../../model/document';
import { parsePipeline } from './expression';

/** One `{{ … }}`: what it holds, and what stands before it on its line. */
export interface Braces {
  readonly content: string;
  readonly lead: string;
}

type Dialect = 'go' | 'jinja' | 'text';

export const GO_KEYWORD =
  /^(?:(?:else\s+)?(?:if|with)|range|define|block|template)(?=[\s(.$"])|^(?:else|end|break|continue)$/;
const PLAINLY_GO =
  /^(?:\.[A-Za-z]|\$[A-Za-z_]\w*\s*:?=|include\s+"|\/\*|["`].*(?:\{\{|\}\}))|(?:^|[\s($])\.(?:Values|Release|Chart|Capabilities)\b/s;
const KYVERNO_VARIABLE =
  /^(?:request|element\d*|elementIndex\d*|images?|target|serviceAccountName|serviceAccountNamespace|globalContext)\b/;
const KYVERNO_POLICY = /\bkind["']?:\s*["']?(?:Cluster)?(?:Cleanup)?Policy\b/;
const UNQUOTED_VALUE = /^[ -]*(?:[\w./-]+: +|- )$/;
const CONDITION = /\b(?:key|value)["']?:\s*["']?$/;

/** Helm, Jinja and Kyverno all write `{{ }}`. Whose they are follows from the whole file. */
export function dialectOf(
  { path, text }: SourceFile,
  all: readonly Braces[],
  inChart: boolean,
): (braces: Braces) => Dialect {
  const hasStatements =
    /\{%[-+]?\s*(?:if|for|set|raw|include)\b/.test(text) || /\.(?:j2|jinja2?)\b/.test(path);
  const isGo = ({ content }: Braces): boolean => GO_KEYWORD.test(content) || PLAINLY_GO.test(content);
  if (inChart || (!hasStatements && all.some(isGo)))
    return (braces) =>
      isGo(braces) || /^[$.]/.test(braces.content) || isGoCall(braces.content) ? 'go' : 'text';

  const isPolicy = KYVERNO_POLICY.test(text);
  const declared = new Set(
    isPolicy ? [...text.matchAll(/\bname: +["']?(\w+)["']?\s*$/gm)].map(([, name]) => name) : [],
  );
  const mayBeJinja = ({ content }: Braces): boolean => {
    const [, name, call] = /^([A-Za-z_]\w*)(\()?/.exec(content) ?? [];
    return (
      name !== undefined &&
      !KYVERNO_VARIABLE.test(content) &&
      !declared.has(name) &&
      (!call || name === 'lookup')
    );
  };
  const isJinja =
    hasStatements || all.some((braces) => mayBeJinja(braces) && UNQUOTED_VALUE.test(braces.lead));
  return (braces) => {
    const isEscape = hasStatements && /^(["']).*\1$/.test(braces.content);
    return isEscape || (mayBeJinja(braces) && (isJinja || (!isPolicy && !CONDITION.test(braces.lead))))
      ? 'jinja'
      : 'text';
  };
}

/** A lone name is a variable of Kyverno's or Argo CD's. */
function isGoCall(content: string): boolean {
  return !/^(?!now$|uuidv4$)[A-Za-z_]\w*$/.test(content) && parsePipeline(content) !== undefined;
}
