apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: shop-defaults
spec:
  rules:
    - name: defaults
      match:
        any:
          - resources:
              kinds: [Pod]
              namespaces: [shop]
      mutate:
        patchStrategicMerge:
          spec:
            automountServiceAccountToken: false
            enableServiceLinks: false
