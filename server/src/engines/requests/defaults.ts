import { isUnknown, type Unknown } from '../../model/unknown';
import { get, isList, isMap, MORE_KEYS, type Value, type ValueMap } from '../../model/value';
import { CONTAINER_LISTS } from '../../model/workload';

const APPARMOR_ANNOTATION = 'container.apparmor.security.beta.kubernetes.io/';

const POD_SPEC_DEFAULTS: ValueMap = {
  dnsPolicy: 'ClusterFirst',
  restartPolicy: 'Always',
  schedulerName: 'default-scheduler',
  securityContext: {},
  terminationGracePeriodSeconds: 30,
};
const CONTAINER_DEFAULTS: ValueMap = {
  resources: {},
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
};
const PROBE_DEFAULTS: ValueMap = {
  timeoutSeconds: 1,
  periodSeconds: 10,
  successThreshold: 1,
  failureThreshold: 3,
};
const SPEC_DEFAULTS: Readonly<Record<string, ValueMap>> = {
  Deployment: { replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600 },
  StatefulSet: { replicas: 1, revisionHistoryLimit: 10, podManagementPolicy: 'OrderedReady' },
  DaemonSet: { revisionHistoryLimit: 10 },
  ReplicaSet: { replicas: 1 },
  ReplicationController: { replicas: 1 },
  CronJob: {
    concurrencyPolicy: 'Allow',
    suspend: false,
    successfulJobsHistoryLimit: 3,
    failedJobsHistoryLimit: 1,
  },
  Job: { backoffLimit: 6, completionMode: 'NonIndexed', parallelism: 1, suspend: false },
  Service: { type: 'ClusterIP', sessionAffinity: 'None' },
};

/** What the API server fills in, outside the Pod template, for a built-in kind. */
export function withSpecDefaults(kind: string, object: ValueMap): ValueMap {
  const defaults = Object.hasOwn(SPEC_DEFAULTS, kind) ? SPEC_DEFAULTS[kind] : undefined;
  return defaults ? update(object, 'spec', (spec) => filled(spec, defaults)) : object;
}

/** What the API server fills in for a Pod and for a Pod template alike. */
export function withTemplateDefaults(template: ValueMap): ValueMap {
  return update(template, 'spec', (spec) => {
    const withVolumes = updateEach(filled(spec, POD_SPEC_DEFAULTS), 'volumes', (volume) =>
      Object.entries(volume).some(([key, value]) => key !== 'name' && value !== null)
        ? volume
        : filled(volume, { emptyDir: {} }),
    );
    return updateContainers(withVolumes, withContainerDefaults);
  });
}

/** What it fills in only for a Pod, so that a controller can pass a check that its Pods fail. */
export function withPodDefaults(pod: ValueMap): ValueMap {
  return update(pod, 'spec', (spec) =>
    updateContainers(
      filled(spec, { enableServiceLinks: true, serviceAccountName: spec.serviceAccount ?? 'default' }),
      (container) => withAppArmorField(withHostPorts(withRequests(container), get(spec, 'hostNetwork')), pod),
    ),
  );
}

function withContainerDefaults(container: ValueMap): ValueMap {
  let result = filled(container, {
    ...CONTAINER_DEFAULTS,
    imagePullPolicy: pullPolicy(get(container, 'image')),
  });
  for (const probe of ['livenessProbe', 'readinessProbe', 'startupProbe']) {
    result = update(result, probe, (written) => filled(written, PROBE_DEFAULTS));
  }
  return updateEach(result, 'ports', (port) => filled(port, { protocol: 'TCP' }));
}

function pullPolicy(image: Value | undefined): string | Unknown {
  if (isUnknown(image)) return image.opaque;
  const [name = '', digest] = typeof image === 'string' ? image.split('@') : [];
  const tag = /:([^:/]+)$/.exec(name)?.[1];
  return tag === 'latest' || (!tag && !digest) ? 'Always' : 'IfNotPresent';
}

function withRequests(container: ValueMap): ValueMap {
  return update(container, 'resources', (resources) => {
    const requests = get(resources, 'requests') ?? {};
    return isMap(resources.limits) && isMap(requests)
      ? { ...resources, requests: filled(requests, resources.limits) }
      : resources;
  });
}

function withHostPorts(container: ValueMap, hostNetwork: Value | undefined): ValueMap {
  if (hostNetwork !== true && !isUnknown(hostNetwork)) return container;
  return updateEach(container, 'ports', (port) => {
    if ((get(port, 'hostPort') ?? 0) !== 0) return port;
    return { ...port, hostPort: isUnknown(hostNetwork) ? hostNetwork.opaque : (port.containerPort ?? 0) };
  });
}

function withAppArmorField(container: ValueMap, pod: ValueMap): ValueMap {
  if (typeof container.name !== 'string' || get(pod, 'spec', 'os', 'name') === 'windows') return container;
  const annotation = get(pod, 'metadata', 'annotations', APPARMOR_ANNOTATION + container.name);
  const profile = typeof annotation === 'string' ? appArmorProfile(annotation) : undefined;
  const inherited = get(pod, 'spec', 'securityContext', 'appArmorProfile');
  const context = get(container, 'securityContext') ?? {};
  if (!profile || !isMap(context)) return container;
  const same = ['type', 'localhostProfile'].every((key) => get(inherited, key) === profile[key]);
  return same ? container : { ...container, securityContext: filled(context, { appArmorProfile: profile }) };
}

function appArmorProfile(annotation: string): ValueMap | undefined {
  if (annotation === 'unconfined') return { type: 'Unconfined' };
  if (annotation === 'runtime/default') return { type: 'RuntimeDefault' };
  const localhostProfile = /^localhost\/(.+)/.exec(annotation)?.[1];
  return localhostProfile ? { type: 'Localhost', localhostProfile } : undefined;
}

/** A key that a template may yet add stays unknown. */
function filled(map: ValueMap, defaults: ValueMap): ValueMap {
  if (map[MORE_KEYS]) return map;
  const result = { ...map };
  for (const key in defaults) result[key] ??= defaults[key] ?? null;
  return result;
}

function update(map: ValueMap, key: string, change: (inner: ValueMap) => ValueMap): ValueMap {
  const inner = map[key];
  return isMap(inner) ? { ...map, [key]: change(inner) } : map;
}

function updateEach(map: ValueMap, key: string, change: (item: ValueMap) => ValueMap): ValueMap {
  const list = map[key];
  return isList(list) ? { ...map, [key]: list.map((item) => (isMap(item) ? change(item) : item)) } : map;
}

function updateContainers(spec: ValueMap, change: (container: ValueMap) => ValueMap): ValueMap {
  return CONTAINER_LISTS.reduce((result, list) => updateEach(result, list, change), spec);
}
