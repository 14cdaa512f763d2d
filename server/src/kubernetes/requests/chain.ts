import type { Cluster } from '../../model/cluster';
import { apiVersionOf, type GroupVersionKind } from '../../model/resource';
import type { Settings } from '../../model/settings';
import { Unknown, type Text } from '../../model/unknown';
import { asText, get, isMap, withValue, type Path, type Value, type ValueMap } from '../../model/value';
import type { Request, Workload } from '../../model/workload';
import { childOf } from './children';
import { withPodDefaults, withTemplateDefaults } from './defaults';
import { reencoded } from './encoding';
import { withKindDefaults } from './kind-defaults';
import { controllerUsername, podOwner } from './kinds';
import { nameFrom } from './names';
import { userNamed } from '../users';
import { withSpecDefaults } from './spec-defaults';
import { isAlwaysEvaluated } from './workloads';
import { sameText } from '../../expr/shape';
import { isObserved } from '../../model/live';

const UNKNOWN_USER = new Unknown('it depends on who sends the request (say who with --user)');

/** The request that applying the manifest sends. */
export function firstRequest(workload: Workload, settings: Settings): Request {
  const object = asSentAgain(workload);
  const unnamedUser = settings.asWritten ? undefined : UNKNOWN_USER;
  const userInfo = settings.user === undefined ? unnamedUser : userNamed(settings.user);
  return requestFor(workload, object, { workload, userInfo, owner: undefined }, !settings.asWritten);
}

/** A running Pod whose name was generated comes back under another. */
function asSentAgain({ node, kind, name }: Workload): ValueMap {
  const prefix = kind === 'Pod' && isObserved(node) ? node.at('metadata', 'generateName').string : undefined;
  const isGenerated = prefix !== undefined && sameText(nameFrom(prefix), name) !== false;
  const object = isGenerated ? withValue(node.value, ['metadata', 'name'], undefined) : node.value;
  return isMap(object) ? object : {};
}

/** The request that the object's controller sends next, made from the object as it was stored. */
export function nextRequest(owner: Request): Request | undefined {
  const creates = podOwner(owner.kind, owner.group)?.creates;
  const type = creates && podOwner(creates.kind);
  if (!creates || !type) return undefined;
  const object = { apiVersion: apiVersionOf(type), kind: type.kind, ...childOf(owner) };
  const userInfo = userNamed(controllerUsername(creates.controller));
  return requestFor(type, object, { workload: owner.workload, userInfo, owner }, true);
}

/** The API server names an object between mutation and validation. */
export function withGeneratedName(request: Request): Request {
  if (writtenAt(request.object, 'name') !== undefined || request.name === '') return request;
  return { ...request, object: mapWith(request.object, ['metadata', 'name'], request.name) };
}

/** After a webhook's patch, the API server decodes the object again, so what was added gets its defaults too. */
export function decodedAgain(request: Request): Request {
  const { workload, object, podPath } = request;
  return {
    ...request,
    object: withDefaults(request, isAlwaysEvaluated(workload) ? reencoded(object) : object, podPath),
  };
}

function requestFor(
  { group, version, kind }: GroupVersionKind,
  written: ValueMap,
  origin: Pick<Request, 'workload' | 'userInfo' | 'owner'>,
  applyDefaults: boolean,
): Request {
  // `kyverno apply` puts even a cluster-scoped object in a namespace.
  const namespace =
    origin.workload.namespace ?? (applyDefaults ? undefined : (writtenAt(written, 'namespace') ?? 'default'));
  const podPath = podOwner(kind, group)?.podPath;
  const placed = namespace === undefined ? written : mapWith(written, ['metadata', 'namespace'], namespace);
  // What a controller makes comes from a stored object, which is encoded already.
  const typed =
    applyDefaults && !origin.owner && isAlwaysEvaluated(origin.workload) ? reencoded(placed) : placed;
  const object = applyDefaults ? withDefaults({ group, version, kind }, typed, podPath) : typed;
  const generateName = asText(get(object, 'metadata', 'generateName'));
  const name = writtenAt(object, 'name') ?? (generateName === undefined ? '' : nameFrom(generateName));
  return { group, version, kind, name, namespace, object, podPath, ...origin };
}

function withDefaults(type: GroupVersionKind, written: ValueMap, podPath: Path | undefined): ValueMap {
  const { group, kind } = type;
  const object = withKindDefaults(type, podPath || group === '' ? withSpecDefaults(kind, written) : written);
  const template = podPath && get(object, ...podPath);
  if (!podPath || !isMap(template)) return object;
  const defaulted = withTemplateDefaults(template);
  return kind === 'Pod' ? withPodDefaults(defaulted) : mapWith(object, podPath, defaulted);
}

function writtenAt(object: ValueMap, key: 'name' | 'namespace'): Text | undefined {
  const text = asText(get(object, 'metadata', key));
  return text === '' ? undefined : text;
}

function mapWith(object: ValueMap, path: Path, value: Value): ValueMap {
  const changed = withValue(object, path, value);
  return isMap(changed) ? changed : object;
}

/** The workload's own request, then those of its controllers, without any mutation. */
export function chainOf({ settings }: Pick<Cluster, 'settings'>, workload: Workload): Request[] {
  const chain: Request[] = [];
  let request: Request | undefined = firstRequest(workload, settings);
  for (; request; request = nextRequest(request)) chain.push(withGeneratedName(request));
  return chain;
}
