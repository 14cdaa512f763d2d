apiVersion: v1
kind: ConfigMap
metadata:
  name: kyverno
  namespace: kyverno
data:
  resourceFilters: >-
    [ConfigMap,ci,build-lock]
    [*/*,kube-system,*] [*/*,kube-public,*] [*/*,kube-node-lease,*] [*/*,kyverno,*]
    [Event,*,*] [Node,*,*] [APIService,*,*] [Binding,*,*] [Pod/binding,*,*] [ReplicaSet,*,*]
    [TokenReview,*,*] [SubjectAccessReview,*,*] [SelfSubjectAccessReview,*,*]
    [EphemeralReport,*,*] [ClusterEphemeralReport,*,*]
  webhooks: >-
    {"namespaceSelector": {"matchExpressions": [
    {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-system", "kyverno"]}]}}
