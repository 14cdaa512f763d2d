import type { Node } from '../../model/node';
import { display } from '../../model/unknown';
import { get, sameValue } from '../../model/value';
import { manifestsIn, type Place } from '../files/manifests';
import { nameOf, typeOf, withDefaultNamespace } from '../objects/metadata';
import { nestedIn } from '../objects/roots';
import type { BuiltObject, Expansion } from '../source';
import { loadChart, type Chart } from './chart';
import { allInstalled, installed } from './dependencies';
import type { Release } from './release';
import { renderedChart } from './render';
import { ChartText, definitionFiles } from './text';
import { unreadValues } from './unread-values';

/** The objects of one release. Without its chart, they are only the exceptions that its values show. */
export function installChart(
  expansion: Expansion,
  place: Place | undefined,
  release: Release,
): BuiltObject[] {
  const loaded = place && loadChart(expansion, place, place.foreignAt ?? release.at);
  const chart = loaded && release.ownValues === 'replaced' ? withoutOwnValues(loaded) : loaded;
  const given = release.values.nodes.filter(({ file }) => expansion.inputs.isOwn(file.path));
  if (!chart) return carried(expansion, given);
  expansion.builds.push(`chart ${chart.name} ${chart.metadata.at('version').string ?? ''}`.trimEnd());
  const name = typeof release.name === 'string' ? release.name : undefined;
  const top = installed(expansion, chart, release.values.value, [name, release.namespace]);
  const parts = allInstalled(top);
  const text = new ChartText(expansion, top, release);
  expansion.unreadValues.push(
    ...unreadValues(
      given,
      parts,
      text.templates.map(({ file }) => file.text),
    ),
  );
  const rendered =
    chart.metadata.at('type').value === 'library' ? undefined : renderedChart(expansion, top, release, text);
  const definitions = parts.flatMap(({ chart: own }) =>
    definitionFiles(expansion, own).flatMap((path) =>
      manifestsIn(expansion, path, release.at, own.foreignAt),
    ),
  );
  const handsOnValues = rendered?.some(({ value }) => /^(HelmRelease|Application)$/.test(typeOf(value).kind));
  const printed = [...definitions, ...(rendered ?? text.objects())];
  const own = parts.flatMap(({ chart: { values, foreignAt } }) => (values && !foreignAt ? [values] : []));
  const written = [...given, ...own].flatMap(nestedIn);
  const objects = printed.map((object) => {
    const source = written.find((node) => isPrintOf(node, object));
    if (source) expansion.superseded.push(source);
    return source ? { ...object, from: source, isForeign: false } : { ...object, values: given };
  });
  if (rendered && !parts.some(({ lacksDependency }) => lacksDependency) && !handsOnValues)
    expansion.superseded.push(...written);
  const placed = release.leavesNamespace ? objects : withDefaultNamespace(objects, release.namespace);
  return [...placed, ...(handsOnValues ? text.valuesInTemplates() : []), ...carried(expansion, given)];
}

function withoutOwnValues(chart: Chart): Chart {
  return {
    ...chart,
    values: undefined,
    files: chart.files.filter((path) => path !== `${chart.folder}/values.yaml`),
  };
}

/** A values file also tells of an engine's settings and exceptions, in the clusters of its release alone. */
function carried({ unit }: Expansion, values: readonly Node[]): BuiltObject[] {
  return values
    .filter((node) => !node.parent && !isInside(node, unit.at))
    .map((from) => ({ value: from.value ?? null, from, isValues: true }));
}

function isInside(node: Node, holder: Node): boolean {
  if (node.file.path !== holder.file.path) return false;
  const [inner, outer] = [node.span('entry'), holder.span('entry')];
  return outer.start <= inner.start && inner.start <= outer.end;
}

function isPrintOf(written: Node, { value }: BuiltObject): boolean {
  if (written.at('kind').value !== typeOf(value).kind) return false;
  const name = written.at('metadata', 'name').text ?? '';
  return display(nameOf(value)) === display(name) || sameValue(written.at('spec').value, get(value, 'spec'));
}
