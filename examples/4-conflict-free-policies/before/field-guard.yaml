apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata:
  name: guard-canonical-user
spec:
  validationActions: [Deny]
  matchConstraints:
    resourceRules:
      - apiGroups: [policies.kyverno.io]
        apiVersions: ['*']
        operations: [CREATE, UPDATE]
        resources: [mutatingpolicies]
  validations:
    - expression: "!object.spec.mutations.exists(m, m.applyConfiguration.expression.contains('runAsUser'))"
      message: Only canonical-user may mutate runAsUser.
