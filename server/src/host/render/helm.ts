import { groupBy } from '../../model/collections';
import { baseName } from '../../model/paths';
import { asList, get, toJson, type Value } from '../../model/value';
import { readDocs } from '../../text/read';
import type { Chart } from '../../workspace/charts';
import { runProgram } from '../program';
import { inScratchFolder, type Output } from './scratch';

/** Charts ask for these before they render an exception, and offline Helm would deny them all. */
const SERVED_APIS = [
  ['kyverno.io/v1', 'ClusterPolicy'],
  ['kyverno.io/v2', 'PolicyException'],
  ['policies.kyverno.io/v1', 'PolicyException'],
  ['uds.dev/v1alpha1', 'Exemption'],
].flatMap(([version, kind]) => [`--api-versions=${version}`, `--api-versions=${version}/${kind}`]);

/** `helm template` fetches no dependency; only a values schema could make it download, so that is skipped. */
export async function renderChart(
  chart: Chart,
  kubernetesVersion: string,
  signal: AbortSignal | undefined,
): Promise<Output> {
  const name = get(chart.chart, 'name');
  const release =
    chart.release.name ??
    (typeof name === 'string' && /^[a-z0-9][-a-z0-9]{0,52}$/.test(name) ? name : 'release');
  const args = [
    'template',
    `--namespace=${chart.release.namespace ?? 'default'}`,
    `--kube-version=${kubernetesVersion}`,
    '--skip-schema-validation',
    '--skip-tests',
    '--values=-',
    ...SERVED_APIS,
    '--',
    release,
    chart.root,
  ];
  const input = JSON.stringify(toJson(chart.chosenValues));
  const printed = await inScratchFolder((cwd, env) =>
    runProgram('helm', args, { cwd, env: { ...env, HELM_NO_PLUGINS: '1' }, input, signal }),
  );
  const [, ...parts] = printed.toString().split(/^# Source: (.+?)\r?$/m);
  const objects = parts.flatMap((source, index) =>
    index % 2 === 0
      ? objectsIn(parts[index + 1] ?? '').map((object) => ({ path: templatePath(chart, source), object }))
      : [],
  );
  return new Map(
    [...groupBy(objects, ({ path }) => path)].map(([path, found]) => [
      path,
      found.map(({ object }) => object),
    ]),
  );
}

export function objectsIn(text: string): Value[] {
  return readDocs({ path: '<rendered>', text }).map(({ value }) => value);
}

/** Helm names a template from its chart's name, and a subchart by its alias. A packed subchart has no such file. */
function templatePath({ root, chart }: Chart, source: string): string {
  const steps = source.split('/').slice(1);
  const aliased =
    steps[0] === 'charts' &&
    asList(get(chart, 'dependencies')).find((entry) => get(entry, 'alias') === steps[1]);
  const name = aliased === false ? undefined : get(aliased, 'name');
  return [root, ...(typeof name === 'string' ? steps.with(1, baseName(name)) : steps)].join('/');
}
