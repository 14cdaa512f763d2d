apiVersion: v1
kind: ConfigMap
metadata:
  name: kyverno
  namespace: kyverno
data:
  resourceFilters: >-
    [*/*,ci,*]
    [ConfigMap, ci, build-lock]
  webhooks: >-
    {"namespaceSelector": {"matchExpressions": [
    {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["sandbox"]}]}}
