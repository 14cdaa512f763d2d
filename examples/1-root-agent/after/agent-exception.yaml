apiVersion: kyverno.io/v2
kind: PolicyException
metadata:
  name: agent
  namespace: policy-exceptions
  annotations:
    carveout/reason: Reads root-owned process files on the node
    carveout/owner: team-observability
    carveout/expires: "2030-06-30"
spec:
  exceptions:
    - policyName: psa
      ruleNames: [restricted, autogen-restricted]
  match:
    any:
      - resources:
          kinds: [DaemonSet, Pod]
          namespaces: [delta]
          names: [agent, agent-*]
  podSecurity:
    - controlName: Running as Non-root
      images: ["registry.example.com/ops/agent:*"]
    - controlName: Running as Non-root user
      images: ["registry.example.com/ops/agent:*"]
