import { perObject } from '../model/memo';
import type { Node } from '../model/node';
import { display, isUnknown, type Text } from '../model/unknown';
import type { Request } from '../model/workload';
import { EQUALS, STARTS_WITH } from '../scope/comparisons';
import { REQUEST, REQUEST_MAPS, type RequestField } from '../scope/request-fields';
import { all, any, asClause, everything, except, fieldTest, unknownScope, type Scope } from '../scope/scope';
import { namespaceSelectorScope, selectorScope } from '../scope/selectors';

/** `matchConstraints`, or a binding's `matchResources`, in the parts that engines combine differently. */
export interface Constraints {
  /** `resourceRules`. Without any, every request. */
  readonly included: Scope;
  /** `excludeResourceRules`. */
  readonly excluded: Scope;
  /** `namespaceSelector` and `objectSelector`. */
  readonly selected: Scope;
}

interface Quirks {
  /** Until an object has its name, a listed name matches as the start of its `generateName`. */
  readonly namesMatchGenerateName: boolean;
  /** Leaves `apiVersions` out, to find what `matchPolicy: Equivalent` may add. */
  readonly ignoresVersions?: boolean;
}

/** The one reading of `matchConstraints` and `matchResources`. */
export function readConstraints(node: Node, quirks: Quirks): Constraints {
  const [rules, excludes] = [node.at('resourceRules'), node.at('excludeResourceRules')];
  const anyRule = (list: Node): Scope => rulesScope(list, quirks);
  return {
    included: rules.items().length === 0 ? everything(rules) : anyRule(rules),
    excluded: anyRule(excludes),
    selected: all(node, [
      asClause('selector', namespaceSelectorScope(node.at('namespaceSelector'))),
      asClause('selector', selectorScope(node.at('objectSelector'), REQUEST_MAPS.labels)),
    ]),
  };
}

export function constraintsScope({ included, excluded, selected }: Constraints): Scope {
  return all(selected.at, [included, except(excluded), selected]);
}

/** A list of `resourceRules`, or a webhook's `rules`. */
export function rulesScope(list: Node, quirks: Quirks = { namesMatchGenerateName: false }): Scope {
  return any(
    list,
    list.items().map((rule) => ruleScope(rule, quirks)),
  );
}

function ruleScope(rule: Node, { namesMatchGenerateName, ignoresVersions }: Quirks): Scope {
  const [resources, names, scope] = [rule.at('resources'), rule.at('resourceNames'), rule.at('scope')];
  const named = any(names, [
    fieldTest(names, REQUEST.name, EQUALS, names.texts()),
    ...(namesMatchGenerateName ? [fieldTest(names, REQUEST.generateName, STARTS_WITH, names.texts())] : []),
  ]);
  return all(rule, [
    asClause(
      'kind',
      any(
        resources,
        resources.texts().map((resource) => resourceScope(resources, resource)),
      ),
    ),
    asClause('kind', listScope(rule.at('apiGroups'), REQUEST.group)),
    ...(ignoresVersions ? [] : [asClause('kind', listScope(rule.at('apiVersions'), REQUEST.version))]),
    asClause('condition', listScope(rule.at('operations'), REQUEST.operation)),
    ...(scope.text === undefined ? [] : [asClause('kind', listScope(scope, REQUEST.scope, [scope.text]))]),
    ...(names.items().length === 0 ? [] : [asClause('name', named)]),
  ]);
}

/** Only a whole `*` is a wildcard here. */
export function listScope(at: Node, field: RequestField, values: readonly Text[] = at.texts()): Scope {
  return values.includes('*') ? everything(at) : fieldTest(at, field, EQUALS, values);
}

/** `pods`, `pods/exec`, `pods/*`, `*`. */
function resourceScope(at: Node, written: Text): Scope {
  if (isUnknown(written) && /[/*]/.test(display(written))) return unknownScope(at, written);
  const [resource = '', subresource = ''] = isUnknown(written) ? [written] : written.split('/');
  return all(at, [
    listScope(at, REQUEST.resource, [resource]),
    listScope(at, REQUEST.subresource, [subresource]),
  ]);
}

export const withoutNames = perObject((scope: Scope): Scope => {
  if (scope.op !== 'all' && scope.op !== 'any') return scope;
  return { ...scope, parts: scope.parts.filter(({ clause }) => clause !== 'name').map(withoutNames) };
});

/** Equal for requests that `resourceRules` cannot tell apart, once their names are left out. */
export function kindKeyOf({ group, version, kind, namespace }: Request): string {
  return `${group}/${version} ${kind} ${namespace === undefined}`;
}
