apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata:
  name: guard-canonical-user
spec:
  validationActions:
    - Deny
  evaluation:
    background:
      enabled: false
  matchConstraints:
    resourceRules:
      - apiGroups:
          - policies.kyverno.io
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
        resources:
          - mutatingpolicies
          - namespacedmutatingpolicies
          - policyexceptions
      - apiGroups:
          - kyverno.io
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
        resources:
          - clusterpolicies
          - policies
          - policyexceptions
  matchConditions:
    - name: not-the-owner
      expression: |
        !([object.kind + '/' + object.metadata.name, object.kind + '/' + object.metadata.?namespace.orValue('') + '/' + object.metadata.name]
          .exists(id, id in ['MutatingPolicy/canonical-user']))
  variables:
    - name: mutates
      expression: object.spec.?rules.orValue([]).filter(r, has(r.mutate)).map(r, r.mutate)
    - name: loops
      expression: variables.mutates.map(m, m.?foreach.orValue([])).flatten()
    - name: rules
      expression: variables.mutates + variables.loops + variables.loops.map(l, l.?foreach.orValue([])).flatten()
    - name: texts
      expression: |
        object.spec.?mutations.orValue([]).map(m, m.?applyConfiguration.?expression.orValue('') + '\n' + m.?jsonPatch.?expression.orValue('')) +
        variables.rules.map(r, r.?patchesJson6902.orValue('')) +
        (has(object.spec.mutations) ? [object.spec.?variables.orValue([]).map(v, v.expression).join('\n')] : [])
    - name: patches
      expression: |
        variables.rules.map(r, r.?patchStrategicMerge.orValue({})).map(p,
          [p, p.?spec.?template.orValue({}), p.?spec.?jobTemplate.?spec.?template.orValue({})]).flatten()
    - name: excepted
      expression: object.spec.?policyRefs.orValue([]).map(p, p.name) + object.spec.?exceptions.orValue([]).map(e, e.policyName)
  validations:
    - message: Only MutatingPolicy canonical-user may mutate spec.securityContext.runAsUser.
      expression: |
        !variables.texts.exists(text,
          text.matches(r'(^|[\s{,?/"\x27])(securityContext)(\s*:|[/"\x27]|\s*[,}]|\s*\n|$)') &&
          text.matches(r'(^|[\s{,?/"\x27])(runAsUser)(\s*:|[/"\x27]|\s*[,}]|\s*\n|$)')) &&
        !variables.patches.exists(patch,
          type(patch) == map && ['spec', '+(spec)', '(spec)'].filter(k, k in patch).map(k, patch[k]).exists(v1,
          type(v1) == map && ['securityContext', '+(securityContext)', '(securityContext)'].filter(k, k in v1).map(k, v1[k]).exists(v2,
          type(v2) == map && ['runAsUser', '+(runAsUser)'].filter(k, k in v2).map(k, v2[k]).exists(v3, true))))
    - message: An exception to MutatingPolicy canonical-user or to its guardrail must be listed in guard-canonical-user first.
      expression: "!variables.excepted.exists(name, name in ['canonical-user', 'guard-canonical-user'])"
