import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { POLICY } from '../test/support/samples';

export { POLICY };

/** Forty lines, like a real one. `ruleNames` is the key that an edit misspells. */
export function exception(name: string, namespace: string) {
  return `apiVersion: kyverno.io/v2
kind: PolicyException
metadata:
  name: ${name}
  namespace: policy-exceptions
  labels:
    app.kubernetes.io/name: ${name}
  annotations:
    carveout/reason: Opens raw sockets to measure packet loss
    carveout/owner: team-observability
    carveout/ticket: SEC-1042
    carveout/expires: "2099-06-30"
spec:
  background: true
  exceptions:
    - policyName: psa
      ruleNames:
        - baseline
        - autogen-baseline
  match:
    any:
      - resources:
          kinds:
            - Deployment
            - ReplicaSet
            - Pod
          namespaces:
            - ${namespace}
          names:
            - ${name}
            - ${name}-*
  podSecurity:
    - controlName: Capabilities
      images:
        - registry.example.com/ops/probe:*
      restrictedField: spec.containers[*].securityContext.capabilities.add
      values:
        - NET_RAW
        - NET_ADMIN
`;
}

const POD_SPEC = `containers:
  - name: probe
    image: registry.example.com/ops/probe:1.8.0
    securityContext:
      capabilities:
        add: [NET_RAW, NET_ADMIN]
  - name: shipper
    image: registry.example.com/ops/shipper:1.0.3
`;

const indent = (text: string, by: number) => text.replace(/^(?=.)/gm, ' '.repeat(by));
const head = (apiVersion: string, kind: string, name: string, namespace: string) =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n  namespace: ${namespace}\n`;

/** Every other one is covered by `exception('probe', 'telemetry')`. */
export function pods(amount: number) {
  const pod = (index: number) =>
    `${head('v1', 'Pod', `${index % 2 ? 'other' : 'probe'}-${index}`, 'telemetry')}spec:\n${indent(POD_SPEC, 2)}`;
  return Array.from({ length: amount }, (_, index) => pod(index)).join('---\n');
}

export function emptyFolder(parent: string) {
  return writeFiles(join(parent, 'editor'), { 'README.md': '' });
}

export function podsFolder(parent: string, amount: number) {
  return writeFiles(join(parent, `pods-${amount}`), {
    'policy.yaml': POLICY,
    'exception.yaml': exception('probe', 'telemetry'),
    'pods.yaml': pods(amount),
  });
}

function deployment(name: string, namespace: string) {
  const template = `  template:\n    metadata:\n      labels: { app: ${name} }\n    spec:\n${indent(POD_SPEC, 6)}`;
  return `${head('apps/v1', 'Deployment', name, namespace)}spec:\n  selector:\n    matchLabels: { app: ${name} }\n${template}`;
}

/** For each exception two workloads, three other manifests and four files that are no manifests. */
export function repository(exceptions: number) {
  const files: Record<string, string> = { 'policy.yaml': POLICY };
  for (let index = 0; index < exceptions; index++) {
    const [app, namespace] = [`app${index}`, `team${Math.floor(index / 10)}`];
    const folder = `${namespace}/${app}`;
    files[`${folder}/exception.yaml`] = exception(app, namespace);
    files[`${folder}/covered.yaml`] = deployment(app, namespace);
    files[`${folder}/blocked.yaml`] = deployment(`job${index}`, namespace);
    for (const part of ['a', 'b', 'c']) {
      files[`${folder}/config-${part}.yaml`] =
        `${head('v1', 'ConfigMap', `${app}-${part}`, namespace)}data:\n  level: info\n`;
    }
    for (const part of ['a', 'b', 'c', 'd'])
      files[`${folder}/ci-${part}.yaml`] = `steps:\n${'  - run: make\n'.repeat(20)}`;
  }
  return files;
}

export function writeFiles(folder: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}
