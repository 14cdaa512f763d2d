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
        resources:
          - validatingpolicies
          - namespacedvalidatingpolicies
          - mutatingpolicies
          - namespacedmutatingpolicies
          - generatingpolicies
          - namespacedgeneratingpolicies
          - deletingpolicies
          - namespaceddeletingpolicies
          - imagevalidatingpolicies
          - namespacedimagevalidatingpolicies
          - policyexceptions
      - apiGroups: [kyverno.io]
        apiVersions: ['*']
        operations: [CREATE, UPDATE, DELETE]
        resources:
          - clusterpolicies
          - policies
          - clustercleanuppolicies
          - cleanuppolicies
          - policyexceptions
  validations:
    # Kubernetes deletes what is left in a namespace, and Kyverno what has expired.
    - expression: |
        request.userInfo.username == 'system:serviceaccount:argocd:argocd-application-controller' ||
        request.operation == 'DELETE' && request.userInfo.username in [
          'system:serviceaccount:kube-system:namespace-controller',
          'system:serviceaccount:kube-system:generic-garbage-collector',
          'system:serviceaccount:kyverno:kyverno-cleanup-controller'
        ]
      message: Policies and exceptions change through Git.
