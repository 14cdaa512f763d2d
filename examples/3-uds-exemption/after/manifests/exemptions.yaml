apiVersion: uds.dev/v1alpha1
kind: Exemption
metadata:
  name: node-agent
  namespace: uds-policy-exemptions
  annotations:
    carveout/reason: The agent loads eBPF programs
    carveout/owner: team-observability
    carveout/expires: '2030-06-30'
spec:
  exemptions:
    - title: Node agent
      description: Loads eBPF programs, which takes a privileged root container.
      policies:
        - DisallowPrivileged
        - RequireNonRootUser
      matcher:
        kind: pod
        namespace: monitoring
        name: '^node-agent-([a-z0-9]{5})?$'
---
apiVersion: uds.dev/v1alpha1
kind: Exemption
metadata:
  name: syslog
  namespace: uds-policy-exemptions
  annotations:
    carveout/reason: Appliances cannot reach the gateway
    carveout/owner: team-observability
    carveout/expires: '2030-06-30'
spec:
  exemptions:
    - title: Syslog node port
      description: Appliances outside the cluster send logs to a fixed node port.
      policies:
        - DisallowNodePortServices
      matcher:
        kind: service
        namespace: monitoring
        name: '^syslog$'
