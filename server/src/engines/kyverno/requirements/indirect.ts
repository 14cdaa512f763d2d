import { readsNamespaceObject } from '../../../cel-policy/namespace-reads';
import { wildcardMatches } from '../../../expr/wildcard';
import { resourceName } from '../../../kubernetes/requests/resource-names';
import type { Cluster } from '../../../model/cluster';
import { stringsIn, type Node } from '../../../model/node';
import { display } from '../../../model/unknown';
import { asList, asText, get, isList, isMap, toJson, type Value } from '../../../model/value';
import type { Workload } from '../../../model/workload';
import { kyvernoReleases } from '../read/installation/charts';
import { controllerDeployments } from '../read/installation/sources';
import { isKyvernoObject } from '../read/kinds';

/** Objects that a policy fetches. Each field is a wildcard pattern. */
interface Lookup {
  /** A plural resource, or a kind. */
  readonly type: string;
  readonly name: string;
}

const CEL_GET =
  /\bresource\.([Gg]et|[Ll]ist)\(\s*[^,]+,\s*['"]([\w.-]+)['"]\s*(?:,[^,]+,\s*['"]([\w.-]+)['"]\s*\))?/g;
const CEL_GLOBAL = /\bglobalContext\.[Gg]et\(\s*(?:['"]([\w.-]+)['"]\s*,)?/g;
const URL_PATH = /^\/(?:api|apis\/[^/]+)\/[^/]+\/(?:namespaces\/[^/]+\/)?([\w.-]+)(?:\/([^/?]+))?/;
const GOVERNING_KIND =
  /\bkind\\?["']?\s*:\s*(?:dyn\()?\\?["']?(?:PolicyException|Exemption|ClusterPolicy|\w*ValidatingPolicy)\b/;
/** As a kind or as a resource. */
const POLICY_TYPE = /(^|\/)(cluster|\w*(validating|mutating)(admission)?)?polic(y|ies)(bindings?)?$/i;

/** How an object that is no validating policy or exception bears on Kyverno's verdicts. */
export function indirectEffectOf(object: Workload, cluster: Cluster, home: Cluster): string | undefined {
  if (home.derive(zeroReplicas).some((node) => object.node.contains(node)))
    return 'decides whether Kyverno runs: at 0 replicas it removes its webhooks';
  if (deletesPolicies(object)) return 'deletes policies on a schedule';
  if (generatesPolicy(object)) return 'generates policies or exceptions, which Carveout does not follow';
  const { lookups, roles } = cluster.derive(inputsOf);
  if (/^(Cluster)?RoleBinding$/.test(object.kind)) {
    const role = display(object.node.at('roleRef', 'name').text ?? '');
    if (roles.some((pattern) => wildcardMatches(pattern, role)))
      return 'gives a role that a policy or exception names';
  }
  const types = lookups.length > 0 ? [object.kind, resourceName(object, cluster)] : [];
  const isRead = lookups.some(
    ({ type, name }) => types.includes(type) && wildcardMatches(name, display(object.name)),
  );
  return isRead ? 'is read by a policy' : undefined;
}

/** The places that scale the admission controller to nothing. */
function zeroReplicas(cluster: Cluster): Node[] {
  return [
    ...controllerDeployments(cluster)
      .filter(({ controller }) => controller === 'admission')
      .map(({ node }) => node.at('spec', 'replicas')),
    ...kyvernoReleases(cluster).map(({ values }) => values.at('admissionController', 'replicas')),
  ].filter(({ value }) => value === 0);
}

function deletesPolicies({ node, kind }: Workload): boolean {
  if (!/(Cleanup|Deleting)Policy$/.test(kind) || !isKyvernoObject(node)) return false;
  const selection = [node.at('spec', 'match'), node.at('spec', 'matchConstraints', 'resourceRules')];
  return selection
    .flatMap(stringsIn)
    .some(
      ({ parent, string = '' }) =>
        ['kinds', 'resources'].includes(String(parent?.step)) && POLICY_TYPE.test(string),
    );
}

function generatesPolicy({ node, kind }: Workload): boolean {
  if (!kind.endsWith('Policy') || !isKyvernoObject(node)) return false;
  const holders = [node.at('spec'), ...node.at('spec', 'rules').items()];
  return holders.some(
    (holder) =>
      holder.at('generate').isSet &&
      ['generate', 'variables'].some((key) =>
        GOVERNING_KIND.test(JSON.stringify(toJson(holder.at(key).value))),
      ),
  );
}

function inputsOf(cluster: Cluster): { lookups: Lookup[]; roles: string[] } {
  const [lookups, roles]: [Lookup[], string[]] = [[], []];
  const visit = (value: Value | undefined, key: string): void => {
    lookups.push(...lookupsIn(value, key));
    // A namespaced role is written `namespace:name`.
    if (key === 'roles') roles.push(...asList(value).map((role) => patternOf(role).replace(/^[^:]*:/, '')));
    if (key === 'clusterRoles') roles.push(...asList(value).map(patternOf));
    if (isList(value)) for (const item of value) visit(item, '');
    // What a rule generates decides no verdict on its trigger.
    else if (isMap(value) && !(key === '' && value['generate'] !== undefined))
      for (const [inner, each] of Object.entries(value)) visit(each, inner);
  };
  for (const root of cluster.roots.filter(isKyvernoObject))
    if (!/Generating|Deleting|Cleanup/.test(root.at('kind').string ?? ''))
      visit(root.at('spec').value, 'spec');
  return { lookups, roles };
}

/** A list of any other type is left out: it serves to count or compare workloads, and changes with each of them. */
function listed(type: string): Lookup[] {
  return type === 'configmaps' ? [{ type, name: '*' }] : [];
}

function lookupsIn(value: Value | undefined, key: string): Lookup[] {
  if (key === 'configMap' && get(value, 'name') !== undefined)
    return [{ type: 'ConfigMap', name: patternOf(get(value, 'name')) }];
  // The entry's name may be followed by that of a projection.
  if (key === 'globalReference')
    return [{ type: 'GlobalContextEntry', name: `${patternOf(get(value, 'name')).split('.')[0]}*` }];
  if (key === 'kubernetesResource') return listed(patternOf(get(value, 'resource')));
  if (get(value, 'paramKind') !== undefined && isMap(value))
    return [
      { type: patternOf(get(value, 'paramKind', 'kind')), name: patternOf(get(value, 'paramRef', 'name')) },
    ];
  if (key === 'urlPath') {
    const [, type, name] = URL_PATH.exec(patternOf(value)) ?? [];
    return type === undefined ? [] : name === undefined ? listed(type) : [{ type, name }];
  }
  if (key !== 'expression' || typeof value !== 'string') return [];
  return [
    ...(readsNamespaceObject(value) ? [{ type: 'Namespace', name: '*' }] : []),
    ...[...value.matchAll(CEL_GLOBAL)].map(([, name = '*']) => ({ type: 'GlobalContextEntry', name })),
    ...[...value.matchAll(CEL_GET)].flatMap(([, verb = '', type = '', name = '*']) =>
      /get/i.test(verb) ? { type, name } : listed(type),
    ),
  ];
}

/** A variable or a template may stand for anything. */
function patternOf(value: Value | undefined): string {
  return display(asText(value) ?? '*').replace(/\{\{.*?\}\}|\$\{.*?\}/g, '*');
}
