import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { diff } from '../../server/src/analysis/diff';
import { readSaved, savedText } from '../../server/src/analysis/inventory/saved';
import { simulateWorkspace } from '../../server/src/analysis/report';
import { display } from '../../server/src/model/unknown';
import { toJson } from '../../server/src/model/value';
import { Snapshot } from '../../server/src/workspace/snapshot';
import { randomRelease } from '../conformance/trees/helm';
import { randomFluxTree } from '../conformance/trees/kustomize';
import { exceptionFor, RESTRICTED, WEB } from '../gates/material';
import { findingsOf } from '../support/check';
import { Random } from '../support/random';
import { ROOT, snapshotOf, TODAY, type Files } from '../support/workspace';

const EXCEPTION = exceptionFor('namespaces: [shop]');
const UNPLACED = WEB.replace('  namespace: shop\n', '');
const CHART = 'apiVersion: v2\nname: web\nversion: 1.0.0\n';

const object = (apiVersion: string, kind: string, name: string, spec: object, namespace = 'flux-system') =>
  `---\n${stringify({ apiVersion, kind, metadata: { name, namespace }, spec })}`;
const flux = (name: string, path: string, more = {}) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, {
    path,
    sourceRef: { kind: 'GitRepository', name: 'flux-system' },
    ...more,
  });
const appSpec = (path: string, destination: object, source = {}) => ({
  source: { repoURL: 'https://git.example.com/fleet', path, ...source },
  destination: { name: 'in-cluster', ...destination },
});
const app = (name: string, path: string, destination = {}, source = {}) =>
  object('argoproj.io/v1alpha1', 'Application', name, appSpec(path, destination, source), 'argocd');
const annotated = (text: string, annotations: object) =>
  text.replace('metadata:\n', `metadata:\n  annotations: ${JSON.stringify(annotations)}\n`);

function verdicts(files: Files) {
  return simulateWorkspace(snapshotOf({ 'policy.yaml': RESTRICTED, ...files }))
    .workloads.map(
      ({ cluster, simulation: { workload, verdict } }) =>
        `${cluster.name} ${display(workload.namespace)} ${verdict}`,
    )
    .sort();
}

const FLEET = {
  'clusters/staging/flux-system/kustomization.yaml': 'resources: [gotk-sync.yaml]',
  'clusters/staging/flux-system/gotk-sync.yaml': flux('flux-system', './clusters/staging'),
  'clusters/staging/apps.yaml':
    flux('apps', './apps', { targetNamespace: 'shop' }) + flux('exceptions', './exceptions'),
  'clusters/production/apps.yaml': flux('apps', './apps', { targetNamespace: 'shop' }),
  'apps/web.yaml': UNPLACED,
  'exceptions/web.yaml': EXCEPTION,
};

describe('clusters', () => {
  const deploying = (files: Files) =>
    simulateWorkspace(
      snapshotOf({ 'web/web.yaml': UNPLACED, 'rules/policy.yaml': RESTRICTED, ...files }),
    ).workloads.map(({ cluster, simulation }) => `${cluster.name} ${simulation.verdict}`);

  it.each(['', 'envs/'])('join the folders of one name, such as %sprod, of each app', (envs) => {
    expect(
      deploying({
        [`shop/${envs}prod/app.yaml`]: app('shop', 'web', { namespace: 'shop' }),
        [`shop/${envs}stage/app.yaml`]: app('shop', 'web', { namespace: 'shop' }),
        [`guard/${envs}prod/app.yaml`]: app('guard', 'rules'),
        [`guard/${envs}stage/app.yaml`]: app('guard', 'lax'),
        'lax/policy.yaml': RESTRICTED.replace('Enforce', 'Audit'),
      }),
    ).toEqual(['prod denied', 'stage admitted']);
  });

  it('are not split by two charts of one package that both hold a Namespace', () => {
    const chart = (name: string) => ({
      [`${name}/Chart.yaml`]: CHART,
      [`${name}/templates/namespace.yaml`]: `apiVersion: v1\nkind: Namespace\nmetadata: { name: shop, labels: { app: ${name} } }\n`,
    });
    const charts = ['api', 'ui'].map((name) => ({ name, namespace: 'shop', localPath: name }));
    const { clusters } = snapshotOf({
      ...chart('api'),
      ...chart('ui'),
      'zarf.yaml': stringify({
        kind: 'ZarfPackageConfig',
        metadata: { name: 'shop' },
        components: [{ name: 'all', charts }],
      }),
    });
    expect(clusters.map(({ name }) => name)).toEqual(['default']);
  });

  it('each get one variant of every app that has several', () => {
    const variants = (name: string, path: string, ...folders: string[]) =>
      Object.fromEntries(
        folders.map((each) => [`${name}/${each}/app.yaml`, app(name, path, { namespace: name })]),
      );
    expect(
      deploying({
        ...variants('shop', 'web', 'large', 'medium', 'small'),
        ...variants('guard', 'rules', 'plain', 'tolerant'),
      }),
    ).toEqual(['large denied', 'medium denied', 'small denied']);
  });

  it('are the sibling folders of Flux roots, and any other root joins each', () => {
    expect(verdicts(FLEET)).toEqual(['production shop denied', 'staging shop admitted']);
  });

  it('are as the configuration says, where it names any', () => {
    const config = 'version: 1\nclusters: { all: [clusters/**] }\n';
    expect(
      verdicts({ ...FLEET, '.carveout.yaml': config }).every((line) => line === 'all shop admitted'),
    ).toBe(true);
  });

  it('are the destinations of Applications', () => {
    const apps =
      app('east', 'apps', { name: 'east', namespace: 'shop' }) +
      app('west', 'apps', { name: 'west', namespace: 'shop' }) +
      app('exceptions', 'exceptions', { name: 'west' });
    expect(
      verdicts({ 'argo.yaml': apps, 'apps/web.yaml': UNPLACED, 'exceptions/web.yaml': EXCEPTION }),
    ).toEqual(['east shop denied', 'west shop admitted']);
  });

  it('survive in a saved inventory, so that a promoted exception widens', () => {
    const files = { 'policy.yaml': RESTRICTED, ...FLEET };
    const { sources, blindSpots } = readSaved({
      path: `${ROOT}/saved.json`,
      text: savedText(snapshotOf(files), []),
    })!;
    const saved = {
      snapshot: Snapshot.of(sources, { root: ROOT, today: TODAY }),
      folder: ROOT,
      isSaved: true,
      blindSpots,
    };
    const against = (now: Files) => diff(saved, { snapshot: snapshotOf(now), folder: ROOT }).changes;
    expect(against(files)).toEqual([]);
    expect(
      against({ ...files, 'clusters/production/more.yaml': flux('exceptions', './exceptions') }),
    ).toMatchObject([{ opens: 'yes', clusters: ['production'] }]);
  });
});

describe('units', () => {
  it("follow idpbuilder's address of a folder beside the Application", () => {
    const source = { repoURL: 'cnoe://../web' };
    expect(
      verdicts({
        'stack/apps/web.yaml': app('web', '.', { namespace: 'shop' }, source),
        'stack/web/web.yaml': UNPLACED,
      }),
    ).toEqual(['default shop denied']);
  });

  it('do not pass over what a merge generator overrides for a cluster', () => {
    const fleet = (namespace: string) => ({
      snapshot: snapshotOf({
        'policy.yaml': RESTRICTED,
        'web/web.yaml': UNPLACED,
        'set.yaml': object('argoproj.io/v1alpha1', 'ApplicationSet', 'web', {
          generators: [
            {
              merge: {
                mergeKeys: ['name'],
                generators: [
                  { clusters: { values: { namespace: 'shop' } } },
                  { list: { elements: [{ name: 'edge', 'values.namespace': namespace }] } },
                ],
              },
            },
          ],
          template: {
            metadata: { name: 'web' },
            spec: appSpec('web', { namespace: '{{values.namespace}}' }),
          },
        }),
      }),
      folder: ROOT,
    });
    expect(diff(fleet('shop'), fleet('shop')).changes).toEqual([]);
    expect(diff(fleet('shop'), fleet('kube-system')).changes.map(({ summary }) => summary)).toEqual([
      expect.stringContaining('only Argo CD knows'),
    ]);
  });

  it('come from an app of apps that manages itself', () => {
    const files = {
      'argo/root.yaml': app('root', 'argo', { namespace: 'argocd' }),
      'argo/web.yaml': app('web', 'web', { namespace: 'shop' }),
      'web/web.yaml': UNPLACED,
      'exception.yaml': EXCEPTION,
    };
    expect(verdicts(files)).toEqual(['default shop admitted']);
  });

  it.each([
    [{ list: { elements: [{ team: 'shop' }, { team: 'mall' }] } }, '{{team}}'],
    [
      { git: { repoURL: 'https://git.example.com/fleet', directories: [{ path: 'teams/*' }] } },
      '{{path.basename}}',
    ],
  ])('come from the generator %j', (generator, team) => {
    const template = { metadata: { name: team }, spec: appSpec(`teams/${team}`, { namespace: team }) };
    const set = object(
      'argoproj.io/v1alpha1',
      'ApplicationSet',
      'teams',
      { generators: [generator], template },
      'argocd',
    );
    expect(
      verdicts({
        'set.yaml': set,
        'teams/shop/web.yaml': UNPLACED,
        'teams/mall/web.yaml': UNPLACED,
        'exception.yaml': EXCEPTION,
      }),
    ).toEqual(['default mall denied', 'default shop admitted']);
  });

  it('take a variable from a ConfigMap that a later unit deploys', () => {
    const postBuild = { substituteFrom: [{ kind: 'ConfigMap', name: 'names' }] };
    const files = {
      'root.yaml': flux('apps', './apps', { postBuild }) + flux('names', './names'),
      'apps/web.yaml': WEB.replace('namespace: shop', 'namespace: ${TEAM}'),
      'names/map.yaml':
        'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: names, namespace: flux-system }\ndata: { TEAM: shop }\n',
      'exception.yaml': EXCEPTION,
    };
    expect(verdicts(files)).toEqual(['default shop admitted']);
  });

  it('that deploy each other are expanded once each', () => {
    const units = Array.from({ length: 12 }, (_, index) => flux(`unit-${index}`, './all')).join('');
    expect(snapshotOf({ 'all/units.yaml': units }).units).toHaveLength(12);
  });

  it('never start from a fixture', () => {
    const test = 'apiVersion: cli.kyverno.io/v1alpha1\nkind: Test\nresources: [apps.yaml]\n';
    const apps = app('east', 'a', { name: 'east' }) + app('west', 'a', { name: 'west' });
    const { units, clusters } = snapshotOf({
      'a/kyverno-test.yaml': test,
      'a/apps.yaml': apps,
      'b/.chainsaw-test/old.yaml': apps,
    });
    expect([units.length, clusters.length]).toEqual([0, 1]);
  });

  it('never start from a patch', () => {
    const release = (spec: object) => object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'web', spec, 'shop');
    const { units } = snapshotOf({
      'app/kustomization.yaml': 'resources: [release.yaml]\npatches: [{ path: more/values.yaml }]',
      'app/release.yaml': release({
        chart: { spec: { chart: 'web', sourceRef: { kind: 'HelmRepository', name: 'a' } } },
      }),
      'app/more/values.yaml': release({ chart: { spec: { chart: 'web' } }, values: { a: 1 } }),
    });
    expect(units.map(({ unit }) => unit.title)).toEqual(['kustomization', 'HelmRelease shop/web']);
  });
});

describe('what is not listed', () => {
  it('gets no verdict if it is named like a patch and is only part of a workload', () => {
    const part = object(
      'apps/v1',
      'Deployment',
      'web',
      { template: { spec: { hostNetwork: true } } },
      'shop',
    );
    const whole = object(
      'apps/v1',
      'Deployment',
      'web',
      { selector: {}, template: { spec: { hostNetwork: true } } },
      'shop',
    );
    expect(verdicts({ 'extras/patch-web.yaml': part })).toEqual([]);
    expect(verdicts({ 'extras/patch-web.yaml': part.replace(/^spec:.*/ms, '') })).toEqual([]);
    expect(verdicts({ 'extras/patch-web.yaml': whole })).toEqual(['default shop denied']);
  });

  const unlisted = (files: Files) =>
    findingsOf(snapshotOf({ 'root.yaml': flux('apps', './apps'), 'apps/web.yaml': WEB, ...files }))
      .filter(({ rule }) => rule === 'exception-not-listed')
      .map(({ fixes: [fix] }) => fix.title);
  const folder = {
    'apps/exceptions/kustomization.yaml': 'resources: [a.yaml]',
    'apps/exceptions/a.yaml': EXCEPTION,
  };

  it('covers nothing', () => {
    expect(
      verdicts({
        'apps/kustomization.yaml': 'resources: [web.yaml]',
        'apps/web.yaml': WEB,
        'apps/a.yaml': EXCEPTION,
      }),
    ).toEqual(['default shop denied']);
  });

  it('gets a fix for a forgotten file or folder, and no word where it is commented out', () => {
    expect(
      unlisted({ 'apps/kustomization.yaml': 'resources: [web.yaml]', 'apps/a.yaml': EXCEPTION }),
    ).toEqual(['List a.yaml in kustomization.yaml']);
    expect(unlisted({ 'apps/kustomization.yaml': 'resources: [web.yaml]', ...folder })).toEqual([
      'List exceptions in ../kustomization.yaml',
    ]);
    expect(
      unlisted({ 'apps/kustomization.yaml': 'resources:\n- web.yaml\n# - exceptions', ...folder }),
    ).toEqual([]);
  });
});

describe('install order', () => {
  const [WAVE, PHASE, HOOK, WEIGHT] = [
    'argocd.argoproj.io/sync-wave',
    'argocd.argoproj.io/hook',
    'helm.sh/hook',
    'helm.sh/hook-weight',
  ];

  it.each([
    [{}, { [WAVE]: '1' }, 'denied'],
    [{ [WAVE]: '1' }, {}, 'admitted'],
    [{}, {}, 'admitted'],
    [{ [PHASE]: 'PreSync' }, { [WAVE]: '-5' }, 'denied'],
    [{ [PHASE]: 'PostSync' }, { [WAVE]: '5' }, 'admitted'],
  ])('under Argo CD, a workload with %j and an exception with %j: %s', (ofWorkload, ofException, verdict) => {
    const files = {
      'app.yaml': app('web', 'web'),
      'web/web.yaml': annotated(WEB, ofWorkload),
      'web/exception.yaml': annotated(EXCEPTION, ofException),
    };
    expect(verdicts(files)).toEqual([`default shop ${verdict}`]);
  });

  it.each([
    [{ [HOOK]: 'pre-install' }, { [HOOK]: 'pre-install', [WEIGHT]: '-1' }, 'admitted'],
    [{ [HOOK]: 'pre-install' }, { [HOOK]: 'pre-install', [WEIGHT]: '1' }, 'denied'],
    [{ [HOOK]: 'pre-upgrade' }, {}, 'admitted'],
    [{}, { [HOOK]: 'post-install' }, 'denied'],
  ])('under Helm, a workload with %j and an exception with %j: %s', (ofWorkload, ofException, verdict) => {
    const files = {
      'web/Chart.yaml': CHART,
      'web/templates/web.yaml': annotated(WEB, ofWorkload),
      'web/templates/exception.yaml': annotated(EXCEPTION, ofException),
    };
    expect(verdicts(files)).toEqual([`default shop ${verdict}`]);
  });

  it('admits a hook that comes before the policy too', () => {
    const files = {
      'policy.yaml': '',
      'web/Chart.yaml': CHART,
      'web/templates/web.yaml': annotated(WEB, { [HOOK]: 'pre-install' }),
      'web/templates/rest.yaml': `${EXCEPTION}---\n${RESTRICTED}`,
    };
    expect(verdicts(files)).toEqual(['default shop admitted']);
  });
});

it.each([randomFluxTree, randomRelease])('an edited workspace is the same as one read afresh: %o', (make) => {
  const objectsOf = ({ clusters }: Snapshot) =>
    clusters.map(({ name, roots }) => [name, roots.map(({ file, value }) => [file.path, toJson(value)])]);
  const random = new Random(7);
  let files: Files = make(random).files;
  let snapshot = snapshotOf(files);
  for (let round = 0; round < 30; round++) {
    expect(objectsOf(snapshot), `round ${round}`).toEqual(objectsOf(snapshotOf(files)));
    const edits = random.some(Object.entries<string>(make(random).files), 1, 2);
    const gone = random
      .some(Object.keys(files), 0, round % 5 === 4 ? 1 : 0)
      .filter((name) => !edits.some(([own]) => own === name));
    files = Object.fromEntries([...Object.entries(files).filter(([name]) => !gone.includes(name)), ...edits]);
    snapshot = snapshot.supersededBy(
      edits.map(([name, text]) => ({ path: `${ROOT}/${name}`, text })),
      gone.map((name) => `${ROOT}/${name}`),
    );
  }
});
