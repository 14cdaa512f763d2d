apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: copy-pull-secret
spec:
  rules:
    - name: copy
      match:
        any:
          - resources:
              kinds: [Namespace]
      generate:
        apiVersion: v1
        kind: Secret
        name: pull-secret
        namespace: "{{request.object.metadata.name}}"
        clone:
          namespace: platform
          name: pull-secret
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: restart-on-new-settings
spec:
  rules:
    - name: annotate
      match:
        any:
          - resources:
              kinds: [ConfigMap]
              namespaces: [shop]
              names: [cart-settings]
      mutate:
        targets:
          - apiVersion: apps/v1
            kind: Deployment
            namespace: shop
            name: cart
        patchStrategicMerge:
          spec:
            template:
              metadata:
                annotations:
                  example.com/settings: "{{request.object.metadata.resourceVersion}}"
---
apiVersion: kyverno.io/v2
kind: ClusterCleanupPolicy
metadata:
  name: remove-preview-jobs
spec:
  schedule: "0 3 * * *"
  match:
    any:
      - resources:
          kinds: [Job]
          namespaces: [preview]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: no-host-network
spec:
  rules:
    - name: host-network
      match:
        any:
          - resources:
              kinds: [Pod]
      validate:
        failureAction: Enforce
        message: Pods may not join the node's network.
        pattern:
          spec:
            =(hostNetwork): false
