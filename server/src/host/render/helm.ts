import { groupBy } from '../../model/collections';
import { get, toJson, type Value } from '../../model/value';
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

/**
 * `parts` are those of the chart and its subcharts that have templates. `helm template` fetches no dependency;
 * only a values schema could make it download, so that is skipped.
 */
export async function renderChart(
  chart: Chart,
  parts: readonly Chart[],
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
  const [, ...pieces] = printed.toString().split(/^# Source: (.+?)\r?$/m);
  const objects = pieces.flatMap((source, index) =>
    index % 2 === 0
      ? objectsIn(pieces[index + 1] ?? '').map((object) => ({ path: templatePath(source, parts), object }))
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

/** Helm names a template by its charts' names, not by their folders. A packed subchart has no folder. */
function templatePath(source: string, charts: readonly Chart[]): string {
  const [, prefix = '', rest = ''] = /^[^/]*\/((?:charts\/[^/]+\/)*)(.*)/.exec(source) ?? [];
  const root = charts.find((chart) => prefixesOf(chart).includes(prefix))?.root;
  return root === undefined ? '' : `${root}/${rest}`;
}

function prefixesOf({ parent, names }: Chart): string[] {
  return parent
    ? prefixesOf(parent).flatMap((outer) => names.map((name) => `${outer}charts/${name}/`))
    : [''];
}
