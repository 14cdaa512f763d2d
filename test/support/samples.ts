/** Small manifests for tests that are about something else. */
export const POLICY = `apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: psa
spec:
  rules:
    - name: baseline
      match:
        any:
          - resources:
              kinds: [Pod]
      validate:
        failureAction: Enforce
        podSecurity:
          level: baseline
          version: latest
`;

export function podWithHostPaths(name: string, namespace: string, ...paths: string[]) {
  return `apiVersion: v1
kind: Pod
metadata:
  name: ${name}
  namespace: ${namespace}
spec:
  containers:
    - name: main
      image: registry.example.com/agent:1.0
  volumes:
${paths.map((path, index) => `    - name: host-${index}\n      hostPath:\n        path: ${path}\n`).join('')}`;
}

export function exceptionForHostPath(name: string, namespace: string, path: string) {
  return `apiVersion: kyverno.io/v2
kind: PolicyException
metadata:
  name: agent
  namespace: policy-exceptions
spec:
  exceptions:
    - policyName: psa
      ruleNames: [baseline, autogen-baseline]
  match:
    any:
      - resources:
          kinds: [Pod]
          namespaces:
            - ${namespace}
          names:
            - ${name}
  podSecurity:
    - controlName: HostPath Volumes
      restrictedField: spec.volumes[*].hostPath
      values:
        - ${path}
`;
}

export const AGENT = podWithHostPaths('agent', 'shop', '/var/log');
export const AGENT_EXCEPTION = exceptionForHostPath('agent', 'shop', '/var/log');
