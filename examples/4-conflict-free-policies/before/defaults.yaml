apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata:
  name: canonical-user
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: ['']
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: |
          Object{spec: Object.spec{securityContext: Object.spec.securityContext{runAsUser: 1000}}}
