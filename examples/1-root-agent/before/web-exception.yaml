apiVersion: kyverno.io/v2
kind: PolicyException
metadata:
  name: web
  namespace: policy-exceptions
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
      images:
        - nginx*
        - redis
