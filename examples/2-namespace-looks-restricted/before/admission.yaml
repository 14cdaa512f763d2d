# Given to kube-apiserver with --admission-control-config-file.
apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
  - name: PodSecurity
    configuration:
      apiVersion: pod-security.admission.config.k8s.io/v1
      kind: PodSecurityConfiguration
      defaults:
        enforce: baseline
        audit: restricted
        warn: restricted
      exemptions:
        namespaces:
          # owner: team-platform; reason: control plane and node agents; expires: 2035-12-31
          - kube-system
          # owner: team-payments; reason: migration from PodSecurityPolicy; expires: 2024-03-31
          - payments
        usernames:
          # owner: team-payments; reason: database migration Jobs; expires: 2024-03-31
          - system:serviceaccount:kube-system:job-controller
        runtimeClasses: []
