apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata:
  name: gitops-only
spec:
  validationActions: [Deny]
  evaluation:
    background:
      enabled: false
  matchConstraints:
    resourceRules:
      - apiGroups: [policies.kyverno.io]
        apiVersions: ['*']
        operations: [CREATE, UPDATE, DELETE]
        resources: [validatingpolicies, mutatingpolicies]
  validations:
    - expression: request.userInfo.username == 'system:serviceaccount:argocd:argocd-application-controller'
      message: Policies change through Git.
