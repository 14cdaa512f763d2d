apiVersion: kyverno.io/v2
kind: PolicyException
metadata:
  name: agent
  namespace: policy-exceptions
spec:
  exceptions:
    - policyName: psa
      ruleNames: [restricted]
  match:
    any:
      - resources:
          kinds: [DaemonSet, Pod]
          namespaces: [delta]
          names: [agent, agent-*]
  podSecurity:
    controlName: Running as Non-root
