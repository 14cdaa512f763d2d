import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { carveout, carveoutJson, folderWith } from '../support/cli';
import { exceptionForHostPath, podWithHostPaths, POLICY } from '../support/samples';

const synced = (name: string, path: string, more = '') => `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: ${name}, namespace: flux-system }
spec: { path: ${path}, sourceRef: { kind: GitRepository, name: flux-system }, ${more} }
`;
const application = (name: string, path: string) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: ${name}, namespace: argocd }
spec:
  source: { repoURL: "https://git.invalid/fleet", path: ${path} }
  destination: { namespace: ${name} }
`;
const pod = (name: string) => podWithHostPaths(name, 'NONE', '/var/log').replace('  namespace: NONE\n', '');

const APPS = {
  'policies/policy.yaml': POLICY,
  'apps/shop/pod.yaml': pod('agent'),
  'apps/shop/exception.yaml': exceptionForHostPath('agent', 'shop', '/var/log'),
  'apps/bank/pod.yaml': pod('vault'),
};
const FLUX = {
  ...APPS,
  'clusters/prod/all.yaml': [
    synced('policies', './policies'),
    synced('shop', './apps/shop', 'targetNamespace: shop'),
    synced('bank', './apps/bank', 'targetNamespace: bank'),
  ].join('---\n'),
};
const ARGO = {
  ...APPS,
  'argo/policies.yaml': application('policies', 'policies'),
  'argo/shop.yaml': application('shop', 'apps/shop'),
  'argo/bank.yaml': application('bank', 'apps/bank'),
};

function repositoryWith(files: Record<string, string>) {
  const cwd = folderWith(files);
  execFileSync('git', ['init', '-q'], { cwd });
  return cwd;
}
const below = (folder: string, files: Record<string, string>) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
const verdicts = (cwd: string, ...paths: string[]) =>
  carveoutJson(['simulate', ...paths], { cwd }).json.workloads.map(
    ({ namespace, name, verdict }: any) => `${namespace}/${name} ${verdict}`,
  );

describe.each([
  ['Flux', FLUX],
  ['Argo CD', ARGO],
  [
    'idpbuilder',
    Object.fromEntries(
      Object.entries(ARGO).map(([name, text]) => [
        name,
        text.replace('https://git.invalid/fleet', 'cnoe://..'),
      ]),
    ),
  ],
])('a part of a repository that %s deploys', (_, files) => {
  it('gets its namespace and policies from the rest', () => {
    const cwd = repositoryWith(files);
    expect(verdicts(cwd, 'apps/bank')).toEqual(['bank/vault denied']);
    expect(verdicts(cwd, 'apps/shop/pod.yaml')).toEqual(['shop/agent admitted']);
    expect(verdicts(`${cwd}/apps/bank`)).toEqual(['bank/vault denied']);
  });

  it('is all that is reported', () => {
    const cwd = repositoryWith({ ...files, 'other/kustomization.yaml': 'resources: [missing.yaml]\n' });
    const whole = carveoutJson(['check'], { cwd });
    const part = carveoutJson(['check', 'apps/bank'], { cwd });
    expect([whole.status, part.status]).toEqual([3, 0]);
    expect(part.json.findings).toEqual(whole.json.findings.filter(({ file }: any) => file.includes('bank')));
    expect(part.json.findings.map(({ rule }: any) => rule)).toContain('workload-blocked');
    const entries = (path: string) => carveoutJson(['inventory', path], { cwd }).json.entries.length;
    expect([entries('apps/shop'), entries('apps/bank')]).toEqual([1, 0]);
    expect(carveout(['sources', 'apps/bank'], { cwd }).stdout).toMatch(/^cluster .*\n.*bank.*\n$/);
    expect(carveout(['suggest', '--all', 'apps/shop'], { cwd }).stdout).toBe('');
  });
});

it('a fleet in a folder of a repository does not see the one beside it', () => {
  const after = { ...FLUX, 'apps/bank/exception.yaml': exceptionForHostPath('vault', 'bank', '/var/log') };
  const cwd = repositoryWith({ ...below('before', FLUX), ...below('after', after) });
  expect(verdicts(cwd, 'before/apps/bank')).toEqual(['bank/vault denied']);
  expect(verdicts(cwd, 'after/apps/bank')).toEqual(['bank/vault admitted']);
  expect(verdicts(cwd, 'before')).toEqual(['bank/vault denied', 'shop/agent admitted']);
});

it('a folder that nothing deploys, or that has its own configuration, is read alone', () => {
  const cwd = repositoryWith({
    ...FLUX,
    'demo/pod.yaml': pod('demo'),
    'apps/bank/.carveout.yaml': 'version: 1\n',
  });
  expect(verdicts(cwd, 'demo')).toEqual(['default/demo admitted']);
  expect(verdicts(cwd, 'apps/bank')).toEqual(['default/vault admitted']);
});

it("a named overlay brings its own copy of a base, and no other overlay's", () => {
  const cwd = repositoryWith({
    'base/kustomization.yaml': 'resources: [pod.yaml]\n',
    'base/pod.yaml': pod('agent'),
    ...Object.fromEntries(
      ['prod', 'test'].flatMap((name) => [
        [`overlays/${name}/kustomization.yaml`, 'resources: [../../base]\n'],
        [`clusters/${name}/apps.yaml`, synced('apps', `./overlays/${name}`, `targetNamespace: ${name}`)],
      ]),
    ),
  });
  expect(verdicts(cwd, 'overlays/prod')).toEqual(['prod/agent admitted']);
  expect(verdicts(cwd, 'base')).toEqual(['prod/agent admitted', 'test/agent admitted']);
});

it('a saved inventory of a part still equals that part', () => {
  const cwd = repositoryWith(FLUX);
  carveout(['inventory', 'apps/shop', '--save', 'saved.json'], { cwd });
  expect(carveout(['diff', 'saved.json', 'apps/shop'], { cwd }).status).toBe(0);
});
