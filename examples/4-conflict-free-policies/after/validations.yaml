apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata:
  name: no-api-token
  labels:
    policy.intent: serving
spec:
  validationActions: [Deny]
  matchConstraints:
    objectSelector:
      matchLabels:
        tier: web
    resourceRules:
      - apiGroups: ['']
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [pods]
  validations:
    - expression: object.spec.?automountServiceAccountToken.orValue(false) == false
      message: Pods may not ask for an API token.
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata:
  name: batch-deadline
  labels:
    policy.intent: batch
spec:
  validationActions: [Deny]
  matchConstraints:
    objectSelector:
      matchLabels:
        tier: batch
    resourceRules:
      - apiGroups: ['']
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [pods]
  validations:
    - expression: has(object.spec.activeDeadlineSeconds)
      message: Batch Pods need a deadline.
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata:
  name: web-network
  labels:
    policy.intent: serving
spec:
  validationActions: [Deny]
  matchConstraints:
    objectSelector:
      matchLabels:
        tier: web
    resourceRules:
      - apiGroups: ['']
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [pods]
  validations:
    - expression: object.spec.?hostNetwork.orValue(false) == false
      message: Web Pods may not use the host's network.
