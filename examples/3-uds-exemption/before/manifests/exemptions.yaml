apiVersion: uds.dev/v1alpha1
kind: Exemption
metadata:
  name: node-agent
  namespace: uds-policy-exemptions
spec:
  exemptions:
    - policies:
        - DisallowPrivileged
        - RequireNonRootUser
      matcher:
        namespace: monitoring
        name: '^node-agent$'
---
apiVersion: uds.dev/v1alpha1
kind: Exemption
metadata:
  name: syslog
  namespace: monitoring
spec:
  exemptions:
    - policies:
        - DisallowNodePortServices
      matcher:
        namespace: monitoring
        name: '^syslog$'
