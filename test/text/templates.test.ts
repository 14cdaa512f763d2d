import { describe, expect, it } from 'vitest';
import { Node } from '../../server/src/model/node';
import { isUnknown } from '../../server/src/model/unknown';
import { readDocs } from '../../server/src/text/read';
import { describeShared } from '../support/cases';
import { Random } from '../support/random';
import { readFolder } from '../support/workspace';
import { allNodes, json, mangle, read, rootOf, ROUNDS, written, YAML_PIECES } from './support';

const chartWith = (values: any) => ({
  chart: { root: '/ws', chart: { name: 'shop' }, values, release: { namespace: 'prod' } },
});

describe('holes', () => {
  it.each([
    ['{{ $.Release.Name }}', '.Release.Name'],
    ['{{ include "name"   . }}', 'include "name" .'],
    ['###ZARF_VAR_NAME###', '###ZARF_VAR_NAME###'],
    ['${NAME:=x}', '${NAME:=x}'],
    ['{{ name | lower }}', 'name | lower'],
  ])('keeps what is known around %s', (action, symbol) => {
    const root = rootOf(`a: pre-${action}-post\nb: here\n`);
    expect(root.at('a').value).toMatchObject({ cause: 'template', shape: ['pre-', { symbol }, '-post'] });
    expect([root.doc.origin, written(root.at('a')), written(root.at('b'))]).toEqual([
      'template',
      `pre-${action}-post`,
      'here',
    ]);
  });

  it('opens the map or list that whole lines are printed into', () => {
    const root = rootOf(`
      labels:
        a: b
        {{- include "labels" . | nindent 2 }}
      keys:
        {{ .Values.key }}: b
      list:
        {{- toYaml .Values.list | nindent 2 }}
        - last
      whole: {{ toYaml .Values.whole | nindent 2 }}
      closed:
        a: b
      `);
    for (const node of [root.at('labels', 'x'), root.at('keys', 'x'), root.at('whole')])
      expect(node.value).toSatisfy(isUnknown);
    expect(root.at('list').value).toMatchObject([{ standsFor: 'items' }, 'last']);
    expect(written(root.at('list', 1))).toBe('last');
    expect([root.at('closed', 'x').value, root.at('x').value]).toEqual([undefined, undefined]);
  });

  it.each([
    'kind: ClusterPolicy\na: "{{ request.object.kind }} {{ mine.data }} {{ length(x) }} {{- element }}"\n',
    'kind: PolicyException\nkey: "{{ request.object.metadata.labels.app || \'\' }}"\n',
    'command: [sh, -c, "echo ${A}"]\nargs:\n- ${B} $(C)\nrun.sh: |\n  echo ${D}\nre: a${1}$${E}\n',
  ])('leaves %j as text', (text) => {
    expect(read(text)).toMatchObject([{ origin: 'written', problems: [] }]);
  });

  it("reads Kyverno's variables when they are escaped for Helm", () => {
    const root = rootOf(
      'a: "{{ "{{" }} request.name {{ "}}" }}"\nb: "{{`{{ request.name }}`}}"\nc: {{ "{{ request.name }}" | quote }}\n',
    );
    expect(Object.values(json(root))).toEqual(Array(3).fill('{{ request.name }}'));
  });

  it('has holes inside embedded documents', () => {
    const [inner] = rootOf('a: |\n  b: {{ .Values.b }}\n  c: here\n').at('a').embedded();
    expect([isUnknown(inner.at('b').value), written(inner.at('c'))]).toEqual([true, 'here']);
  });
});

describe('branches', () => {
  it('keeps what is common, and decides one condition alike along a path', () => {
    const [doc] = read(`
      {{- if .Values.enabled }}
      kind: A
      list:
        {{- if .Values.x }}
        - maybe
        {{- end }}
        - always
      {{- if not .Values.x }}
      a: 1
      {{- end }}
      {{- end }}
      `);
    expect(doc.variants.map(json)).toEqual([
      { kind: 'A', list: ['maybe', 'always'] },
      { kind: 'A', list: ['always'], a: 1 },
    ]);
    expect(doc.value).toMatchObject({
      kind: 'A',
      list: [{ standsFor: 'items' }, 'always'],
      a: { cause: 'template' },
    });
    expect(written(Node.root(doc).at('list', 1))).toBe('always');
  });

  it('knows conditions that exclude each other', () => {
    const under = (condition: string) => `{{ if ${condition} }}\na: 1\n{{ end }}\n`;
    expect(read(under('eq .x "a"') + under('eq .x "b"'))[0].problems).toEqual([]);
    expect(read(under('and .x .y') + under('not .y'))[0].problems).toEqual([]);
    expect(read(under('.x') + under('.y'))[0].problems).toMatchObject([{ type: 'duplicate-key' }]);
  });

  it('takes every branch on few paths', () => {
    const text = Array.from(
      { length: 40 },
      (_, index) => `{{ if .a${index} }}\nk${index}: 1\n{{ else if .b${index} }}\nk${index}: 2\n{{ end }}\n`,
    );
    const [doc] = read(`kind: A\n${text.join('')}`);
    expect(doc.variants.map((variant) => json(variant).k39)).toEqual([1, 2, undefined]);
  });

  it('never leaves a key null whose content is all conditional', () => {
    const [doc] = read(
      'l:\n  {{- if .a }}\n  - a\n  {{- end }}\n  {{- if .b }}\n  - b\n  {{- end }}\nm:\n  {{- if .a }}\n  a: 1\n  {{- end }}\n  b: 1\n',
    );
    expect(doc.variants.map(({ value }) => value)).toEqual([
      { l: ['a', 'b'], m: { a: 1, b: 1 } },
      { l: expect.toSatisfy(isUnknown), m: { b: 1 } },
    ]);
  });

  it('takes the first API version', () => {
    const [doc] = read(
      '{{- if .A -}}\napiVersion: v2\n{{- else if .B -}}\napiVersion: v1\n{{- end }}\nkind: A\n',
    );
    expect([doc, ...doc.variants].map((each) => json(each).apiVersion)).toEqual(['v2', 'v2', 'v1']);
  });

  it('reads Jinja statements', () => {
    const [doc] = read('a: {{ x }}\n{% if y %}\nb: 1\n{% else %}\nb: 2\n{% endif %}\n');
    expect(doc.variants.map((variant) => json(variant).b)).toEqual([1, 2]);
  });

  it('lets a loop of unknown length stand for any number of elements', () => {
    const [doc] = read('l:\n  - first\n  {{- range .Values.l }}\n  - {{ . }}-x\n  {{- end }}\n');
    expect(doc.value).toMatchObject({ l: ['first', { standsFor: 'items' }, { standsFor: 'items' }] });
    expect(doc.variants.map(({ value }) => value)).toMatchObject([
      { l: ['first', { suffix: '-x' }, { standsFor: 'items' }] },
    ]);
  });
});

describe("a chart's values", () => {
  it('resolve references, pipelines and loops', () => {
    const root = rootOf(
      `
      {{- $name := "agent" }}
      name: {{ printf "%s-%s" .Chart.Name $name | quote }}
      namespace: {{ .Values.namespace | default .Release.Namespace }}
      release: {{ .Release.Name }}
      context:
        {{- toYaml .Values.context | nindent 2 }}
      images:
        {{- range .Values.images }}
        - {{ . }}:*
        {{- end }}
      `,
      chartWith({ context: { runAsUser: 0 }, images: ['a', 'b'] }),
    );
    expect(json(root)).toEqual({
      name: 'shop-agent',
      namespace: 'prod',
      release: '{{ .Release.Name }}',
      context: { runAsUser: 0 },
      images: ['a:*', 'b:*'],
    });
    expect(written(root.at('context', 'runAsUser'))).toBe('{{- toYaml .Values.context | nindent 2 }}');
  });

  it.each([
    ['0644', '420'],
    ['.Values.tiny', '1e-05'],
    ['int .Values.big', '10000000'],
    ['toJson "a<b"', '"a\\u003cb"'],
    ['printf "%d-%v" (int .Values.port) .Values.port', '80-80'],
    ['printf "%d" .Values.port', undefined],
    ['printf "%s" 1', undefined],
    ['1000000.0', undefined],
    ['index (list .Values.big) 0', undefined],
    ['trunc 3 "héllo"', undefined],
    ['has .Values.port (list 80)', undefined],
    ['len .Values.map', undefined],
  ])('print %s as Helm does, or not at all', (action, expected) => {
    const values = { tiny: 0.00001, big: 1e7, port: 80, map: { a: null } };
    expect(rootOf(`a: x{{ ${action} }}`, chartWith(values)).at('a').string?.slice(1)).toBe(expected);
  });

  it('decide the value, while the variants cover the other branches', () => {
    const [doc] = read(
      '{{ if .Values.on }}\nkind: A\n{{ if .Values.root }}\nuser: 0\n{{ end }}\n{{ end }}\n',
      chartWith({ on: false, root: false }),
    );
    expect([doc, ...doc.variants].map(json)).toEqual([{ kind: 'A' }, { kind: 'A' }, { kind: 'A', user: 0 }]);
  });
});

it('never throws, leaks a mark or points outside the text', () => {
  const random = new Random(5);
  const sample =
    'kind: A\nm:\n  {{- include "l" . | nindent 2 }}\n  a: "{{ .Values.a }}"\n{{- range $k, $v := .Values.l }}\n{{ $k }}:\n  - {{ $v }}\n{{- end }}\n{{ if eq .b "c" }}\ns: |\n  ${X}\n{{ end }}\n';
  const pieces = [
    ...YAML_PIECES,
    '{{',
    '}}',
    '{{ end }}',
    '{{ else }}',
    '{{ with .a }}',
    '{% if a %}',
    '\n---\n',
    '(',
    '`',
    '###ZARF_A###',
  ];
  for (let round = 0; round < ROUNDS; round++) {
    const text = mangle(random, sample, pieces);
    const docs = read(text, random.chance(0.5) ? chartWith({ a: 'x', l: { p: [1] } }) : {});
    for (const doc of docs.flatMap((each) => [each, ...each.variants])) {
      expect(JSON.stringify([json(doc), doc.problems]), text).not.toMatch(/[\uFDD0-\uFDD4]/);
      const spans = allNodes(Node.root(doc)).map((node) => node.span('entry'));
      expect(
        spans.filter(({ start, end }) => start < 0 || start > end || end > text.length),
        text,
      ).toEqual([]);
    }
  }
});

describeShared('corpus', 'real files', (folder) => {
  it('read without a problem', () => {
    const docs = Object.entries(readFolder(folder)).flatMap(([path, text]) => readDocs({ path, text }));
    expect(docs.length).toBeGreaterThan(100);
    expect(docs.filter(({ problems }) => problems.length > 0).map(({ file }) => file.path)).toEqual([]);
  });
});
