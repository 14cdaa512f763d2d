version: 1
user: system:serviceaccount:argocd:argocd-application-controller
