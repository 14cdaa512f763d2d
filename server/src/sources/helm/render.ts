import { groupBy, uniqueBy } from '../../model/collections';
import type { SourceFile } from '../../model/document';
import { Node } from '../../model/node';
import { relativePath } from '../../model/paths';
import type { Unread } from '../../model/unit';
import { display, Unknown } from '../../model/unknown';
import { isList, isMap, MORE_KEYS, withValue, type Json, type Value } from '../../model/value';
import { DEFAULT_KUBERNETES_VERSION } from '../../model/version';
import { decidedBy } from '../digest';
import { mostAlike } from '../objects/aligned';
import { nameOf, typeOf } from '../objects/metadata';
import { holeFor } from '../objects/placeholders';
import { printedObjects } from '../objects/printed';
import { objectsOf } from '../objects/roots';
import { StandIns } from '../objects/stand-ins';
import { agreed, mapLeaves } from '../objects/values';
import type { BuiltObject, Expansion } from '../source';
import { apisAskedBy, readsUnknown, withoutRemovedApis, withUnknownsDecided } from './cluster-facts';
import { allInstalled, type Installed } from './dependencies';
import type { Release } from './release';
import { helmJob } from './render-job';
import type { ChartText, Template } from './text';

const HANGS_ON = 'it depends on what the chart finds in the cluster, or on a value that is not in the files';
export const NOT_RENDERED =
  'Templates are not rendered: what they fill in is unknown, and a document under a condition is installed.';
const RELEASE_NAME = /^[a-z0-9][-a-z0-9]{0,52}$/;
const SOME_NUMBER = 27183;
/** The chart's own `fail` or `required`: it cannot be installed that way. */
const REFUSED_BY_CHART = /execution error at/;

/** One way that the cluster and the unknown values may be. */
interface Guess {
  readonly side?: boolean;
  readonly hasAllApis?: boolean;
  readonly whole?: Json;
}

interface Printed {
  /** As Helm names the template. */
  readonly source: string;
  readonly value: Value;
  readonly mayBeAbsent?: Unknown;
}

/**
 * What the real Helm prints. It runs once for each guess at what only the cluster knows, and whatever differs
 * between the runs is unknown. Undefined while a run is pending, and after a failure.
 */
export function renderedChart(
  expansion: Expansion,
  top: Installed,
  release: Release,
  text: ChartText,
): BuiltObject[] | undefined {
  const { inputs } = expansion;
  if (!inputs.isRendering()) return undefined;
  // Any value may be another, so no run would show anything.
  if (isOpen(release.values.value)) return leftAsText(expansion, ({ isValues }) => isValues === true);
  const files = uniqueBy(text.templates, ({ file }) => file).map(({ file }) => file);
  const apis = apisAskedBy(files);
  const unknown = readsUnknown(release.values.value);
  const run = (guess: Guess): Printed[] | { failure: string } | undefined => {
    const standIns = new StandIns(guess.side === undefined ? 'unknown' : 'unsure');
    const word = (value: Value): string => display(standIns.encode(value) as string);
    const rewrite = (file: SourceFile): string =>
      withoutRemovedApis(
        guess.side === undefined ? file.text : withUnknownsDecided(file, unknown, guess.side),
      ).replace(/###ZARF_\w+###/g, (label) => word(release.placeholder?.(label) ?? holeFor(label)));
    const result = inputs.rendered(
      helmJob(inputs, top, {
        release: releaseName(release, top, word),
        namespace: word(release.namespace ?? 'default'),
        kubernetesVersion: inputs.helm().kubernetesVersion ?? DEFAULT_KUBERNETES_VERSION,
        apis: [...apis.served, ...(guess.hasAllApis ? apis.unsure : [])],
        values: standIns.encode(release.values.value, (text) => guess.whole ?? text),
        rewrite,
      }),
    );
    if (result === undefined || result === 'skipped') return undefined;
    if ('failure' in result) return result;
    const guessed = (leaf: Value): Value =>
      guess.whole === SOME_NUMBER && JSON.stringify(leaf).includes(String(SOME_NUMBER))
        ? new Unknown(HANGS_ON)
        : leaf;
    let source = '';
    return (
      printedObjects(result.output)?.map(({ value, text }) => ({
        source: (source = /^# Source: (.+?)\r?$/m.exec(text)?.[1] ?? source),
        value: standIns.decode(mapLeaves(value, guessed)),
      })) ?? { failure: 'its output is past a limit of size.' }
    );
  };

  const probe = new StandIns();
  let hasWhole = false;
  probe.encode(release.values.value, (word) => ((hasWhole = true), word));
  const decides = files.some((file) => unknown.test(file.text));
  const guesses: Guess[] = [
    {},
    ...(decides || !probe.isEmpty || apis.unsure.length > 0
      ? [{ side: true, hasAllApis: true, whole: hasWhole ? SOME_NUMBER : undefined }]
      : []),
    ...(decides || hasWhole ? [{ side: false, whole: '' }] : []),
  ];
  const results = guesses.map(run);
  if (results.includes(undefined)) return undefined;
  const runs = results.filter((result) => Array.isArray(result));
  const failures = results.flatMap((result) => (result && 'failure' in result ? [result.failure] : []));
  const [first] = results;
  // A guess that is known to be wrong must not stand in for the run that failed.
  if (
    runs.length === 0 ||
    (first && 'failure' in first && !hasWhole && !decides && apis.unsure.length === 0)
  ) {
    const lacksPart =
      allInstalled(top).some(({ lacksDependency }) => lacksDependency) &&
      expansion.unread.every(({ cause }) => cause !== 'local');
    if (lacksPart) return leftAsText(expansion, ({ isValues }) => isValues !== true);
    expansion.renderFailure = failures[0];
    return undefined;
  }
  expansion.isRendered = true;
  const isUnsure = runs.length === 1 && failures.some((failure) => !REFUSED_BY_CHART.test(failure));
  const bySource = new Map(templatesBySource(top, text.templates));
  return runs.reduce(common).map(({ source, value, mayBeAbsent }) => {
    const template = bySource.get(source.slice(source.indexOf('/') + 1));
    const needsText = isUnsure && template !== undefined && unknown.test(template.file.text);
    const written =
      template && (needsText || !template.part.chart.foreignAt) ? writtenFor(value, template) : undefined;
    const foreignAt = template?.part.chart.foreignAt;
    return {
      value: needsText
        ? withValue(value, ['spec'], written?.at('spec').value ?? new Unknown(HANGS_ON))
        : value,
      from: foreignAt ?? written ?? template?.part.chart.metadata ?? release.at,
      isForeign: foreignAt !== undefined || !written,
      isRendered: true,
      mayBeAbsent: mayBeAbsent ?? template?.part.mayBeAbsent,
    };
  });
}

/** Helm checks the name, so a hole in it must not make it too long. */
function releaseName({ name }: Release, top: Installed, word: (value: Value) => string): string {
  if (name === undefined) return RELEASE_NAME.test(top.name) ? top.name : 'release';
  return typeof name === 'string' || RELEASE_NAME.test(word(name)) ? word(name) : word(name.opaque);
}

/** To advise `--render` would be of no use now. */
function leftAsText(expansion: Expansion, isLacked: (unread: Unread) => boolean): undefined {
  const lacked = expansion.unread.filter(isLacked);
  const isRemote = lacked.length > 0 && lacked.every(({ cause }) => cause === 'remote');
  expansion.renderAwaits = isRemote ? 'remote' : 'outside';
  expansion.assumptions.push({ text: NOT_RENDERED, ...(isRemote && { setting: 'carveout pull' }) });
  return undefined;
}

function isOpen(values: Value): boolean {
  if (isList(values)) return values.some((item) => isMap(item) && isOpen(item));
  return (
    !isMap(values) ||
    values[MORE_KEYS] !== undefined ||
    Object.values(values).some((inner) => (isMap(inner) || isList(inner)) && isOpen(inner))
  );
}

/** Helm names a template by its charts' names, not by their folders. */
function templatesBySource(
  part: Installed,
  templates: readonly Template[],
  prefix = '',
): [string, Template][] {
  return [
    ...templates
      .filter((template) => template.part === part)
      .map((template): [string, Template] => [
        prefix + relativePath(part.chart.folder, template.file.path),
        template,
      ]),
    ...part.subcharts.flatMap((sub) => templatesBySource(sub, templates, `${prefix}charts/${sub.name}/`)),
  ];
}

function writtenFor(value: Value, template: Template): Node | undefined {
  const { docs } = template.read();
  const all = docs.flatMap((doc) => [doc, ...doc.variants]).flatMap(objectsOf);
  const alike = all.filter(
    (node) => (node.at('kind').string ?? typeOf(value).kind) === typeOf(value).kind && node.at('kind').isSet,
  );
  return (
    mostAlike(value, alike, (node) => node.value) ?? Node.root({ ...startOf(template.file), value: null })
  );
}

/** For an object that a named template prints: the first line of the file that calls it. */
function startOf(file: SourceFile): Node['doc'] {
  const span = (): { start: number; end: number } => ({
    start: 0,
    end: Math.max(file.text.search(/[\r\n]|$/), 0),
  });
  return {
    file,
    origin: 'template',
    value: null,
    variants: [],
    problems: [],
    span,
    spanInString: span,
    comments: () => [],
    embedded: () => [],
  };
}

function common(left: readonly Printed[], right: readonly Printed[]): Printed[] {
  const keyOf = ({ source, value }: Printed): string => `${source} ${typeOf(value).kind}`;
  const [ours, theirs] = [groupBy(left, keyOf), groupBy(right, keyOf)];
  const paired = new Set<Printed>();
  const absent = new Unknown(HANGS_ON);
  const shared = left.map((object) => {
    const [own = [], others = []] = [ours.get(keyOf(object)), theirs.get(keyOf(object))];
    const isNamesake = (each: Printed): boolean =>
      !paired.has(each) && display(nameOf(each.value)) === display(nameOf(object.value));
    const other =
      others.find(isNamesake) ??
      (own.length === others.length ? others[(own as Printed[]).indexOf(object)] : undefined);
    if (!other) return { ...object, mayBeAbsent: absent };
    paired.add(other);
    return {
      ...object,
      value: agreed(object.value, other.value, (a) => (a instanceof Unknown ? a : decidedBy(HANGS_ON, a))),
    };
  });
  return [
    ...shared,
    ...right.filter((each) => !paired.has(each)).map((each) => ({ ...each, mayBeAbsent: absent })),
  ];
}
