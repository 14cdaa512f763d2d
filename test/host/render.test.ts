import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runProgram } from '../../server/src/host/program';
import { readPath } from '../../server/src/host/project';
import { TreeDisk } from '../../server/src/host/disk';
import { rendered } from '../../server/src/host/render';
import { Snapshot } from '../../server/src/workspace/snapshot';
import { carveout, carveoutJson, folderWith } from '../support/cli';
import { havePrograms } from '../support/programs';
import { AGENT_EXCEPTION, exceptionForHostPath, podWithHostPaths, POLICY } from '../support/samples';
import { TODAY } from '../support/workspace';

const CHART = {
  'policy.yaml': POLICY,
  'chart/Chart.yaml': 'apiVersion: v2\nname: agent\nversion: 0.1.0\n',
  'chart/values.yaml': 'path: /var/log\nkinds: [Pod]\n',
  'chart/templates/_helpers.tpl':
    '{{- define "name" }}{{ .Release.Name }}-node{{ end }}{{ define "path" }}{{ .Values.path }}{{ end }}',
  'chart/templates/pod.yaml': podWithHostPaths(
    '{{ include "name" . }}',
    '{{ .Release.Namespace }}',
    '{{ include "path" . }}',
  ),
  'chart/templates/exception.yaml': `{{- if .Capabilities.APIVersions.Has "kyverno.io/v2/PolicyException" }}\n${exceptionForHostPath('{{ .Release.Name }}-*', '{{ .Release.Namespace }}', '/var/log').replace('kinds: [Pod]', 'kinds: {{ .Values.kinds | toJson | lower | title }}')}{{- end }}\n`,
};
const verdicts = (cwd: string, ...flags: string[]) =>
  carveoutJson(['simulate', ...flags], { cwd })
    .json.workloads.map(({ file, namespace, verdict }: any) => `${file} ${namespace} ${verdict}`)
    .sort();
const notes = (cwd: string) =>
  carveoutJson(['check', '--render'], { cwd }).json.findings.filter(
    ({ rule }: any) => rule === 'render-failed',
  );

describe.skipIf(!havePrograms('rendering charts', 'helm'))('a chart', () => {
  it('that lacks a subchart advises pull, and no longer --render, once rendering was tried', () => {
    const files = {
      ...CHART,
      'chart/Chart.yaml': `${CHART['chart/Chart.yaml']}dependencies: [{ name: lib, version: 1.0.0, repository: "https://charts.invalid" }]\n`,
      'chart/templates/more.yaml': '{{ include "lib.all" . }}\n{{ toYaml .Values.extra }}\n',
    };
    const cwd = folderWith(files);
    const changed = folderWith({
      ...files,
      'chart/values.yaml': `${CHART['chart/values.yaml']}extra: { a: 1 }\n`,
    });
    const said = (...args: string[]) => Object.values(carveout(args, { cwd })).join('\n');
    expect(said('check')).toContain('1 template (--render)');
    expect(said('check', '--render')).toContain('1 template (carveout pull)');
    expect(said('sources', '--render')).toContain('only Helm can read (carveout pull)');
    expect(said('diff', '.', changed, '--render')).toContain('Run carveout pull, which fetches');
    for (const command of ['check', 'sources', 'simulate'])
      expect(said(command, '--render')).not.toContain('--render');
  });

  it.each([
    [
      'zarf.yaml',
      'kind: ZarfPackageConfig\nmetadata: { name: agent }\ncomponents:\n  - name: all\n    charts:\n      - name: "###ZARF_PKG_TMPL_NAME###-x"\n        namespace: shop\n        localPath: chart\n',
    ],
    [
      'set.yaml',
      `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: { name: agent }
spec:
  generators: [clusters: {}]
  template:
    metadata:
      name: '{{name}}-x'
    spec: { source: { repoURL: 'https://git.invalid/fleet', path: chart }, destination: { namespace: shop } }
`,
    ],
  ])('gets no made-up name where %s leaves that of its release open', (file, text) => {
    const cwd = folderWith({
      ...CHART,
      [file]: text,
      'chart/templates/exception.yaml': exceptionForHostPath('agent-node', 'shop', '/var/log'),
    });
    const { workloads, unread } = carveoutJson(['simulate', '--render', '--engine', 'kyverno'], { cwd }).json;
    expect(unread).toEqual([]);
    expect(workloads).toMatchObject([{ name: expect.stringMatching(/.-x-node$/), verdict: 'denied' }]);
  });

  it('is rendered only on request, with the chosen values', () => {
    expect(verdicts(folderWith(CHART))).toEqual([
      'chart/templates/pod.yaml {{ .Release.Namespace }} unknown',
    ]);
    expect(verdicts(folderWith(CHART), '--render')).toEqual(['chart/templates/pod.yaml default admitted']);
    const chosen = {
      '.carveout.yaml': 'version: 1\nhelm: { valuesFiles: [prod.yaml], namespace: shop }\n',
      'prod.yaml': 'path: /etc\n',
    };
    expect(verdicts(folderWith({ ...CHART, ...chosen }), '--render')).toEqual([
      'chart/templates/pod.yaml shop denied',
    ]);
  });

  it("gets its findings on the template's lines", () => {
    const cwd = folderWith({ ...CHART, 'chart/values.yaml': 'path: /etc\nkinds: [Pod]\n' });
    const warnings = carveoutJson(['check', '--render'], { cwd }).json.findings.filter(
      ({ severity, rule }: any) => severity === 'warning' && rule !== 'workload-blocked',
    );
    expect(warnings).toMatchObject([
      { file: 'chart/templates/exception.yaml', message: expect.stringContaining('/etc') },
    ]);
    expect(warnings[0].line).toBeGreaterThanOrEqual(19);
  });

  it('that lacks a local dependency names it, and the rest is rendered', () => {
    const dependency = 'dependencies: [{ name: other, version: 1.0.0, repository: "file://../other" }]\n';
    const cwd = folderWith({ ...CHART, 'chart/Chart.yaml': CHART['chart/Chart.yaml'] + dependency });
    expect(carveoutJson(['check', '--render'], { cwd })).toMatchObject({
      status: 3,
      json: { unread: [{ name: 'file://../other', file: 'chart/Chart.yaml' }] },
    });
    expect(verdicts(cwd, '--render')).toEqual(['chart/templates/pod.yaml default admitted']);
  });

  it('has the workloads of a subchart whose folder has another name', () => {
    const cwd = folderWith({
      'policy.yaml': POLICY,
      'chart/Chart.yaml': CHART['chart/Chart.yaml'],
      'chart/charts/folder/Chart.yaml': 'apiVersion: v2\nname: inner\nversion: 0.1.0\n',
      'chart/charts/folder/templates/pod.yaml': podWithHostPaths('agent', 'shop', '/etc'),
    });
    expect(verdicts(cwd, '--render')).toEqual(['chart/charts/folder/templates/pod.yaml shop denied']);
  });

  it('is not rendered again while nothing changes', async () => {
    const root = folderWith(CHART);
    const first = await rendered(
      Snapshot.of(await readPath(root), { root, today: TODAY, disk: TreeDisk.around([root], []) }),
    );
    expect(first.renders?.size).toBe(1);
    expect(await rendered(first)).toBe(first);
  });
});

describe.skipIf(!havePrograms('rendering overlays', 'kustomize'))('overlays', () => {
  const patch = '- { op: replace, path: /spec/volumes/0/hostPath/path, value: /etc }';
  const OVERLAYS = {
    'policy.yaml': POLICY,
    'base/kustomization.yaml': 'resources: [pod.yaml]\n',
    'base/pod.yaml': podWithHostPaths('agent', 'placeholder', '/var/log'),
    'exception.yaml': AGENT_EXCEPTION.replace('- shop', '- shop\n            - dev'),
    'prod/kustomization.yaml': 'resources: [../base]\nnamespace: shop\n',
    'dev/kustomization.yaml': `resources: [../base]\nnamespace: dev\npatches:\n  - target: { kind: Pod }\n    patch: '${patch}'\n`,
  };

  it('bring their bases, although those are not among the paths', () => {
    expect(verdicts(folderWith(OVERLAYS), 'dev', 'policy.yaml')).toEqual(['base/pod.yaml dev denied']);
  });

  it("that fail give Kustomize's cause first", () => {
    const cwd = folderWith({
      'top/kustomization.yaml': 'resources: [../base]\n',
      'base/kustomization.yaml': 'resources: [pod.yaml, again.yaml]\n',
      'base/pod.yaml': podWithHostPaths('a', 'b', '/c'),
      'base/again.yaml': podWithHostPaths('a', 'b', '/d'),
    });
    expect(notes(cwd)).toMatchObject([{ message: expect.stringContaining('already registered id') }]);
    expect(carveoutJson(['check', '--render'], { cwd }).status).toBe(3);
  });

  it('are each checked as built', () => {
    expect(verdicts(folderWith(OVERLAYS), '--render')).toEqual([
      'base/pod.yaml dev denied',
      'base/pod.yaml shop admitted',
    ]);
  });
});

describe('a stand-in for the program', () => {
  function standIn(name: string, script: string, files: Record<string, string> = {}) {
    const cwd = folderWith({ ...files, [`bin/${name}`]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(cwd, 'bin', name), 0o755);
    return { cwd, env: { PATH: `${join(cwd, 'bin')}${delimiter}${process.env.PATH}` } };
  }

  it.each([
    'resources: ["https://example.invalid/base"]',
    'Resources: ["git@example.invalid:team/base"]',
    'patches: [{ path: "https://example.invalid/patch.yaml" }]',
    'configMapGenerator: [{ name: a, files: ["a=https://example.invalid/a"] }]',
    'generators: [plugin.yaml]',
  ])('is never given a base with %s', (line) => {
    const options = standIn('kustomize', '/bin/grep -rh "" . > "$0.got"', {
      'top/kustomization.yaml': 'resources: [../base]\n',
      'base/kustomization.yaml': `${line}\n`,
    });
    const { unread } = carveoutJson(['check', '--render'], options).json;
    expect(unread).toContainEqual(expect.objectContaining({ file: 'base/kustomization.yaml' }));
    const given = join(options.cwd, 'bin/kustomize.got');
    expect(existsSync(given) ? readFileSync(given, 'utf8') : '').not.toMatch(/example\.invalid|plugin/);
  });

  it('is started only with --render', () => {
    const options = standIn('helm', ': > "$0.ran"', CHART);
    carveoutJson(['check'], options);
    expect(existsSync(join(options.cwd, 'bin/helm.ran'))).toBe(false);
    carveoutJson(['check', '--render'], options);
    expect(existsSync(join(options.cwd, 'bin/helm.ran'))).toBe(true);
  });

  it('is stopped when it hangs', async () => {
    await expect(runProgram('sleep', ['600'], { cwd: folderWith({}), timeLimitMs: 50 })).rejects.toThrow(
      'did not finish',
    );
  });
});
