apiVersion: kyverno.io/v2
kind: PolicyException
metadata:
  name: web
  namespace: policy-exceptions
  annotations:
    carveout/reason: Both change the owner of their data folder at start
    carveout/owner: team-web
    carveout/expires: "2030-06-30"
spec:
  exceptions:
    - policyName: psa
      ruleNames: [restricted, autogen-restricted]
  match:
    any:
      - resources:
          kinds: [Deployment, Pod]
          namespaces: [delta]
          names: [web, web-*]
  podSecurity:
    - controlName: Capabilities
      images: ["nginx:*", "redis:*"]
      restrictedField: spec.containers[*].securityContext.capabilities.add
      values: [CHOWN]
