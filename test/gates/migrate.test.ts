import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { clusterPolicy, validatingPolicy } from '../engines/kyverno/migrate/support';
import { carveout, carveoutJson, folderWith } from '../support/cli';
import { exceptionFor, RESTRICTED, WEB } from './material';

const MODELINE = '# yaml-language-server: $schema=https://example.com/kyverno.io/policyexception_v2.json\n';
const SCOPE = 'namespaces: [shop] # OPS-1\nnames: [web*]';
const ENTRIES = `  podSecurity:
    # OPS-2
    - controlName: Capabilities
      images: ["registry.example.com/web:*"]
      restrictedField: spec.containers[*].securityContext.capabilities.add
      values: [NET_RAW]
    - controlName: Running as Non-root
`;
const SCOPED = exceptionFor(SCOPE) + ENTRIES;

function migrated(files, paths = []) {
  const cwd = folderWith(files);
  const { json } = carveoutJson(['migrate', '--write', ...paths], { cwd });
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  const objects = (name) => parseAllDocuments(read(name)).map((document) => document.toJS());
  const verdicts = () => carveoutJson(['simulate'], { cwd }).json.workloads.map(({ verdict }) => verdict);
  return { cwd, json, read, objects, verdicts };
}

describe('a podSecurity rule', () => {
  const STRANGER = WEB.replace('NET_RAW', 'SYS_ADMIN').replace('name: web', 'name: web2');
  const FILES = {
    'policy.yaml': RESTRICTED,
    'e.yaml': `# About\n${MODELINE}${SCOPED}`,
    'web.yaml': `${WEB}---\n${STRANGER}`,
  };

  it('goes to CEL in two steps, and no verdict changes on the way', () => {
    const { cwd, json, read, objects, verdicts } = migrated(FILES);
    expect(json).toMatchObject({
      exceptions: [{ migrated: true, legacyKept: true }],
      comparisons: [{ policy: 'psa', equal: true, known: 2 }],
    });
    expect(read('e.yaml').startsWith(FILES['e.yaml'])).toBe(true);
    expect(read('e.yaml')).toMatch(
      /---\n.*policies.kyverno.io\/policyexception_v1.json\n[^]*# OPS-2\n +- Capabilities \|/,
    );
    expect(
      objects('policy.yaml')
        .slice(1)
        .map(({ spec }) => spec.validationActions[0]),
    ).toEqual(Array(16).fill('Deny'));
    expect(verdicts()).toEqual(['admitted', 'denied']);
    expect(
      carveoutJson(['check', '--fail-on', 'warning'], { cwd }).json.findings.filter(
        ({ severity }) => severity === 'error',
      ),
    ).toEqual([]);

    const once = [read('e.yaml'), read('policy.yaml')];
    carveout(['migrate', '--write'], { cwd });
    expect([read('e.yaml'), read('policy.yaml')]).toEqual(once);

    writeFileSync(join(cwd, 'policy.yaml'), read('policy.yaml').slice(RESTRICTED.length));
    carveout(['migrate', '--write'], { cwd });
    expect(objects('e.yaml').map(({ apiVersion }) => apiVersion)).toEqual(['policies.kyverno.io/v1']);
    expect(read('e.yaml').match(/# (About|OPS-\d|yaml)/g)).toEqual([
      '# About',
      '# yaml',
      '# OPS-1',
      '# OPS-2',
    ]);
    expect(verdicts()).toEqual(['admitted', 'denied']);
  });

  it('is called equal with the exceptions that suggest writes', () => {
    const web = WEB.replace('{ seccompProfile', '{ runAsNonRoot: true, seccompProfile');
    const cwd = folderWith({ 'policy.yaml': RESTRICTED, 'web.yaml': web });
    expect(carveout(['suggest', '--all', '--write'], { cwd }).status).toBe(0);
    const { exceptions, comparisons } = carveoutJson(['migrate'], { cwd }).json;
    expect(exceptions[0].yaml).toContain('(?s)');
    expect(comparisons).toMatchObject([{ equal: true }]);
  });

  it('only reports, in CEL, while one of its exceptions is elsewhere', () => {
    const { json, objects, verdicts } = migrated(FILES, ['policy.yaml']);
    expect(json.policies[0].notes[0]).toMatch(/Audit, since exception web is not migrated/);
    expect(objects('policy.yaml')[1].spec.validationActions).toEqual(['Audit']);
    expect(verdicts()).toEqual(['admitted', 'denied']);
  });

  it('is not called equal where legacy entries add up', () => {
    const entry =
      '    - { controlName: HostPath Volumes, restrictedField: "spec.volumes[*].hostPath", values: [/var/log] }\n';
    const policy = RESTRICTED.replace('level: restricted', 'level: baseline');
    const { json } = migrated({
      'policy.yaml': policy,
      'e.yaml': `${exceptionFor(SCOPE)}  podSecurity:\n${entry}${entry}`,
    });
    expect(json.comparisons[0]).toMatchObject({
      equal: false,
      unknownReasons: [expect.stringContaining('overlap')],
    });
    expect(json.comparisons[0].differences).toContainEqual(
      expect.objectContaining({
        workload: expect.stringContaining('/unlisted, /var/log'),
        legacy: 'admitted',
        cel: 'denied',
      }),
    );
  });
});

describe('an exception to a pattern rule', () => {
  const validate = {
    failureAction: 'Enforce',
    pattern: { spec: { '=(hostPID)': false, '=(hostIPC)': false } },
  };
  const LEGACY = stringify(clusterPolicy('psa', { restricted: { validate } }));
  const successor = (...keys) =>
    stringify(
      validatingPolicy(
        'psa',
        keys.map((key) => `!object.spec.?${key}.orValue(false)`),
      ),
    );
  const EXCEPTION = exceptionFor(SCOPE).replace('[restricted, autogen-restricted]', '["*"]');
  const versions = (objects) => objects.map(({ apiVersion }) => apiVersion.replace(/\/.*/, ''));
  const BOTH = ['kyverno.io', 'policies.kyverno.io'];

  it.each([
    ['its policy is deployed', { 'p.yaml': LEGACY }, []],
    ['both forms of its policy are', { 'p.yaml': LEGACY, 'v.yaml': successor('hostPID', 'hostIPC') }, []],
    [
      'its policy is deployed outside the paths',
      { 'p.yaml': LEGACY, 'v.yaml': successor('hostPID') },
      ['e.yaml', 'v.yaml'],
    ],
    ['nothing is known of its policy', {}, []],
  ])('stays beside the new one while %s', (_, files, paths) => {
    expect(versions(migrated({ ...files, 'e.yaml': EXCEPTION }, paths).objects('e.yaml'))).toEqual(BOTH);
  });

  it('is replaced once only the CEL policy is there', () => {
    const { objects, read } = migrated({ 'v.yaml': successor('hostPID'), 'e.yaml': MODELINE + EXCEPTION });
    expect(versions(objects('e.yaml'))).toEqual(['policies.kyverno.io']);
    expect(read('e.yaml')).toMatch(/^# yaml.*\/policies.kyverno.io\/policyexception_v1.json\n/);
  });

  it("has its policy compared with anyone's successor", () => {
    const compared = (...keys) =>
      migrated({ 'p.yaml': LEGACY, 'v.yaml': successor(...keys), 'e.yaml': EXCEPTION }).json.comparisons[0];
    expect(compared('hostPID', 'hostIPC')).toMatchObject({ equal: true, differences: [] });
    const { differences } = compared('hostPID');
    expect(differences.length).toBeGreaterThan(0);
    for (const each of differences)
      expect(each).toMatchObject({
        workload: expect.stringContaining('hostIPC'),
        legacy: 'denied',
        cel: 'admitted',
      });
  });

  it('gets its neighbour in a list, and inside the condition of a template', () => {
    const items = `apiVersion: v1\nkind: List\nitems:\n${EXCEPTION.replace(/^(?=.)/gm, '    ').replace('    ', '  - ')}`;
    expect(versions(migrated({ 'e.yaml': items }).objects('e.yaml')[0].items)).toEqual(BOTH);
    const chart = {
      'c/Chart.yaml': 'apiVersion: v2\nname: c\nversion: 1.0.0\n',
      'c/templates/e.yaml': `{{- if .Values.on }}\n${EXCEPTION}{{- end }}\n`,
    };
    expect(migrated(chart).read('c/templates/e.yaml')).toMatch(
      /^\{\{- if[^]*\n---\napiVersion: policies[^]*\n\{\{- end \}\}\n$/,
    );
  });

  it.each([
    ['SOPS has signed', { 'base/e.yaml': `${EXCEPTION}sops:\n  mac: ENC[x]\n` }],
    [
      'an overlay outside the paths narrows',
      {
        'base/e.yaml': EXCEPTION,
        'base/kustomization.yaml': 'resources: [e.yaml]\n',
        'prod/kustomization.yaml': `resources: [../base]\npatches:\n  - target: { kind: PolicyException }\n    patch: '[{"op": "remove", "path": "/spec/match/any/0/resources/kinds/0"}]'\n`,
      },
    ],
  ])('is left where %s it', (_, files) => {
    const { json, read } = migrated(files, ['base']);
    expect([json.exceptions[0].migrated, read('base/e.yaml')]).toEqual([false, files['base/e.yaml']]);
  });
});
