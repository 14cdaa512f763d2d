import { perObject } from '../../../../model/memo';
import { isUnknown, type Unknown } from '../../../../model/unknown';
import { asList, get, isMap, MORE_KEYS, withValue, type Path, type Value } from '../../../../model/value';
import type { RuleInput } from '../outcome';
import { compilePattern, type Pattern } from './pattern';
import type { Scope } from './scope';
import { mapStrings } from './strings';
import { hasVariables, substitute } from './variables';

/** A rule's `validate`, or one entry of a `foreach`, ready to run. */
export interface Body {
  readonly context: Value | undefined;
  readonly preconditions: Value | undefined;
  readonly check: Check | undefined;
}

export type Check =
  | { readonly type: 'deny'; readonly conditions: Value | undefined }
  | { readonly type: 'pattern' | 'anyPattern'; readonly patterns: (scope: Scope) => readonly Pattern[] }
  | { readonly type: 'foreach'; readonly loops: readonly Loop[] }
  | { readonly type: 'hole'; readonly hole: Unknown };

export interface Loop extends Body {
  readonly list: Value | undefined;
  readonly elementScope: Value | undefined;
}

interface RuleBody extends Body {
  readonly message: Value | undefined;
}

/** Compiled once for each rule and each place of a Pod template. */
export function bodyOf({ rule, autogenPath = [] }: Pick<RuleInput, 'rule' | 'autogenPath'>): RuleBody {
  const compiled = compiledBodies(isMap(rule.value) ? rule.value : rule);
  const key = autogenPath.join();
  const body = compiled.get(key) ?? compileRule(rule.value ?? null, autogenPath);
  compiled.set(key, body);
  return body;
}

const compiledBodies = perObject<object, Map<string, RuleBody>>(() => new Map());

/** Kyverno aims a generated rule at the Pod template by replacing text, wherever it stands. */
export function rewrittenForTemplate(value: Value, templatePath: Path): Value {
  if (templatePath.length === 0) return value;
  return mapStrings(value, (text) =>
    text.replace(/(request\.(?:object|oldObject))\.(spec|metadata)/g, `$1.${templatePath.join('.')}.$2`),
  );
}

function compileRule(written: Value, templatePath: Path): RuleBody {
  const rule = rewrittenForTemplate(written, templatePath);
  const validate = get(rule, 'validate');
  return { ...compileBody(rule, validate, templatePath), message: get(validate, 'message') };
}

function compileBody(owner: Value, validate: Value | undefined, templatePath: Path): Body {
  return {
    context: get(owner, 'context'),
    preconditions: get(owner, 'preconditions'),
    check: compileCheck(validate, templatePath),
  };
}

function compileCheck(validate: Value | undefined, templatePath: Path): Check | undefined {
  if (!isMap(validate)) return isUnknown(validate) ? { type: 'hole', hole: validate } : undefined;
  const { deny = null, pattern = null, anyPattern = null, foreach = null } = validate;
  const wrapped = (inner: Value): Value => withValue({}, templatePath, inner);
  if (deny !== null) return { type: 'deny', conditions: get(deny, 'conditions') };
  if (pattern !== null) return patternCheck('pattern', wrapped(pattern));
  if (anyPattern !== null) return patternCheck('anyPattern', asList(anyPattern).map(wrapped));
  if (foreach !== null) return { type: 'foreach', loops: asList(foreach).map(compileLoop) };
  return validate[MORE_KEYS] && { type: 'hole', hole: validate[MORE_KEYS] };
}

function compileLoop(loop: Value): Loop {
  return { ...compileBody(loop, loop, []), list: get(loop, 'list'), elementScope: get(loop, 'elementScope') };
}

function patternCheck(type: 'pattern' | 'anyPattern', written: Value): Check {
  const compile = (value: Value): Pattern[] =>
    (type === 'pattern' ? [value] : asList(value)).map(compilePattern);
  const fixed = hasVariables(written) ? undefined : compile(written);
  return { type, patterns: (scope) => fixed ?? compile(substitute(written, scope)) };
}
