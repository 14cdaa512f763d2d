import type { Activation } from '../expr/cel/evaluate';
import { runProgram } from '../expr/cel/program';
import { CelError, fromValue, type CelValue, type Conversion, type Result } from '../expr/cel/values';
import { findNamespace, namespaceLabels, statedNamespace } from '../kubernetes/requests/namespaces';
import { resourceName } from '../kubernetes/requests/resource-names';
import type { Cluster } from '../model/cluster';
import { perObject } from '../model/memo';
import { display, isUnknown, Unknown } from '../model/unknown';
import { get, MORE_KEYS, withValue, type Path, type Value, type ValueMap } from '../model/value';
import type { Request } from '../model/workload';
import type { Expression } from './body';

/** The variables and functions that one engine adds to `object`, `request` and `namespaceObject`. */
export interface EngineBindings {
  valueOf(name: string): Value | undefined;
  call?(name: string, args: readonly CelValue[], cluster: Cluster): Result | undefined;
}

export interface BindingOptions {
  readonly library: EngineBindings;
  /** The policy's variables, each evaluated when it is first read. */
  readonly variables?: ReadonlyMap<string, Expression>;
  /** Further variables, or other values for the usual ones. */
  readonly values?: Readonly<Record<string, Value>>;
  /** Takes every map to lack the keys that it only may have. */
  readonly closed?: boolean;
  /** Whole numbers stay integers as written too. */
  readonly keepsIntegers?: boolean;
  /** `request` holds `object` too, as an AdmissionReview does. */
  readonly hasWholeRequest?: boolean;
  /** The usual variables that are not there. */
  readonly unset?: readonly string[];
  readonly onRead?: (path: Path) => void;
}

const REQUEST_VARIABLES = ['object', 'request', 'namespaceObject'];

/** What CEL expressions see of a request. */
export function bindingsOf(
  request: Request,
  cluster: Cluster,
  { library, variables, values = {}, closed, keepsIntegers, hasWholeRequest, unset, onRead }: BindingOptions,
): Activation {
  const own = new Map<string, Result | undefined>();
  const shared =
    closed || keepsIntegers || hasWholeRequest || onRead ? own : cluster.deriveFor(sharedValues, request);
  const compute = (name: string): Result | undefined => {
    if (name.startsWith('variables.')) {
      const variable = variables?.get(name.slice('variables.'.length));
      // A variable that reads itself is an error, not a loop.
      own.set(name, new CelError(`${name} reads itself`));
      return variable ? runProgram(variable.program, scope) : variables?.get('')?.program.unknownReason;
    }
    const value = Object.hasOwn(values, name)
      ? values[name]
      : REQUEST_VARIABLES.includes(name)
        ? valueOf(name, request, cluster, hasWholeRequest)
        : library.valueOf(name);
    const conversion: Conversion = {
      // `kyverno apply` keeps nulls and reads every number as a double; a cluster does neither, but for a role's `rules`.
      dropNulls: !cluster.settings.asWritten && !(name === 'object' && request.object.rules === null),
      allDoubles: cluster.settings.asWritten && !keepsIntegers,
      closed,
      path: onRead && name === 'object' ? [] : undefined,
    };
    if (value === request.object && !conversion.path) return convertedObject(request.object, conversion);
    return value === undefined ? undefined : fromValue(value, conversion);
  };
  const scope: Activation = {
    onRead,
    lookUp(name) {
      if (unset?.includes(name)) return undefined;
      const known = REQUEST_VARIABLES.includes(name) && !Object.hasOwn(values, name) ? shared : own;
      if (!known.has(name)) known.set(name, compute(name));
      return known.get(name);
    },
    call: (name, args) => library.call?.(name, args, cluster),
  };
  return scope;
}

const conversionsOf = perObject<ValueMap, Map<string, CelValue>>(() => new Map());

/** Mutations hand one object from policy to policy, and few change it. */
function convertedObject(object: ValueMap, conversion: Conversion): CelValue {
  const known = conversionsOf(object);
  const key = [conversion.dropNulls, conversion.allDoubles, conversion.closed].join();
  const converted = known.get(key) ?? fromValue(object, conversion);
  known.set(key, converted);
  return converted;
}

function sharedValues(): Map<string, Result | undefined> {
  return new Map();
}

function valueOf(
  name: string,
  request: Request,
  cluster: Cluster,
  hasWholeRequest = false,
): Value | undefined {
  if (name === 'object') return request.object;
  if (name === 'request')
    return { ...admissionRequest(request, cluster), ...(hasWholeRequest && { object: request.object }) };
  return name === 'namespaceObject' ? namespaceObject(request, cluster) : undefined;
}

function admissionRequest(request: Request, cluster: Cluster): ValueMap {
  const { group, version, kind, userInfo, object } = request;
  const namespace = statedNamespace(request, cluster);
  const resource = { group, version, resource: resourceName(request, cluster) };
  const name = get(object, 'metadata', 'name');
  const userInfoValue: ValueMap = isUnknown(userInfo)
    ? {
        username: new Unknown(userInfo.reason, userInfo.cause, { standsFor: 'string' }),
        groups: [userInfo.asItems],
        [MORE_KEYS]: userInfo,
      }
    : userInfo
      ? {
          username: userInfo.username,
          groups: isUnknown(userInfo.groups) ? [userInfo.groups.asItems] : userInfo.groups,
          [MORE_KEYS]: new Unknown("it depends on the user's credentials"),
        }
      : {};
  return {
    operation: 'CREATE',
    dryRun: false,
    kind: { group, version, kind },
    requestKind: { group, version, kind },
    resource,
    requestResource: resource,
    userInfo: userInfoValue,
    options: new Unknown('it depends on the options of the request'),
    ...(name === undefined ? {} : { name }),
    ...(namespace === undefined ? {} : { namespace }),
  };
}

function namespaceObject({ namespace }: Request, cluster: Cluster): Value {
  if (namespace === undefined) return null;
  const written = findNamespace(cluster, namespace)?.node.value;
  if (cluster.settings.asWritten) return written ?? null;
  const labels = namespaceLabels(cluster, namespace);
  if (written !== undefined) return withValue(written, ['metadata', 'labels'], labels);
  const absent = new Unknown(`it depends on Namespace ${display(namespace)}, which is not in this workspace`);
  return { metadata: { name: namespace, labels, [MORE_KEYS]: absent }, [MORE_KEYS]: absent };
}
