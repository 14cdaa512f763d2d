apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: policy-writer
rules:
  - apiGroups: [policies.kyverno.io]
    resources: [validatingpolicies, mutatingpolicies, policyexceptions]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [kyverno.io]
    resources: [clusterpolicies, policyexceptions]
    verbs: [get, list, watch, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: policy-writer
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: policy-writer
subjects:
  - kind: ServiceAccount
    name: argocd-application-controller
    namespace: argocd
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:authenticated
