import { describe, expect, it } from 'vitest';
import { check, findingsOf } from '../../support/check';
import { snapshotOf } from '../../support/workspace';

const only = ['yaml-syntax', 'yaml-duplicate-key', 'yaml-limit'];

describe('yaml-syntax', () => {
  it('reports each broken document of ours once, and no other YAML', () => {
    check(
      `
      apiVersion: kyverno.io/v2
      kind: PolicyException
      spec:
        names: *agent
        #      ^^^^^^ error yaml-syntax
      ---
      apiVersion: v1
      kind: ConfigMap
      data: { a: *b
      ---
      metadata:
        name: "agent
        #     ^^^^^^ error yaml-syntax
      apiVersion: uds.dev/v1alpha1
      kind: Exemption
      `,
      { only },
    );
  });

  it('recognises broken JSON and the configuration', () => {
    check(
      `
      #--- exception.json
      { "spec": [1 }, "apiVersion": "kyverno.io/v2", "kind": "PolicyException" }
      #            ^ error yaml-syntax
      #--- .carveout.yaml
      version: *one
      #        ^^^^ error yaml-syntax
      `,
      { only },
    );
  });

  it('is quiet where a template may be the cause, and speaks where it cannot be', () => {
    check(
      `
      apiVersion: kyverno.io/v2
      kind: PolicyException
      metadata: {{ include "anchor" . }}
        name: agent
      ---
      apiVersion: kyverno.io/v2
      kind: PolicyException
      metadata:
        name: {{ .Release.Name }}
      spec:
        names: *agent
        #      ^^^^^^ error yaml-syntax
      `,
      { only },
    );
  });
});

describe('yaml-duplicate-key', () => {
  it('is an error where it stops the API server', () => {
    const [{ message }] = check(
      `
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
        - name: PodSecurity
          name: PodSecurity
      #   ^^^^ error yaml-duplicate-key
      `,
      { only },
    );
    expect(message).toContain('the API server will not start');
  });

  it.each([
    ['annotations: {}\n  annotations: {}', true, 'info', /though Kustomize merges them/],
    ['annotations: {}\n  annotations: {}', false, 'warning', /drops the earlier one\. Merge/],
    ['annotations: { a: b, a: c }', true, 'warning', /drops the earlier one\. Merge/],
    ['labels: {}\n  labels: {}', true, 'warning', /Kustomize refuses the file/],
  ])('says what Kustomize does with %j (built by it: %s)', (repeat, isBuilt, severity, message) => {
    const files = {
      'policy.yaml': `apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata:\n  name: a\n  ${repeat}\n`,
      ...(isBuilt && { 'kustomization.yaml': 'resources: [policy.yaml]\n' }),
    };
    expect(findingsOf(snapshotOf(files)).filter(({ rule }) => rule === 'yaml-duplicate-key')).toMatchObject([
      { severity, message: expect.stringMatching(message) },
    ]);
  });

  it('counts keys on one path through a template, and only in our documents', () => {
    check(
      `
      apiVersion: kyverno.io/v2
      kind: PolicyException
      metadata:
        {{- if .Values.a }}
        name: a
        {{- else }}
        name: b
        {{- end }}
        namespace: a
        {{- if .Values.b }}
        namespace: b
      # ^^^^^^^^^ warning yaml-duplicate-key
        {{- end }}
      ---
      apiVersion: v1
      kind: ConfigMap
      data: { a: b, a: c }
      `,
      { only },
    );
  });
});

describe('yaml-limit', () => {
  it('names the limit', () => {
    const [{ message }] = check(
      `
      kind: Pod
      spec: ${'['.repeat(1000)}
      #     ${' '.repeat(148)}^ warning yaml-limit
      `,
      { only },
    );
    expect(message).toContain('nesting limit of 150');
  });
});
