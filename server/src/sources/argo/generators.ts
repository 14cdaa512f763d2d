import { unique } from '../../model/collections';
import type { Node } from '../../model/node';
import { baseName, folderOf, foldersAbove, isInside, relativePath } from '../../model/paths';
import { asList, firstUnknown, get, isList, isMap, type Value, type ValueMap } from '../../model/value';
import { digestOf } from '../digest';
import { matchesFlatGlob, matchesGlob } from '../glob';
import { mergeValues } from '../helm/merge';
import { holeFor } from '../objects/placeholders';
import { entriesAt } from '../objects/values';
import type { Expansion } from '../source';
import { interpolated } from './interpolate';
import { folderOfSource } from './repository';

const MOST_APPLICATIONS = 5000;
/** With those that a selector drops, or that only feed another generator. */
const MOST_COMBINATIONS = 50_000;

/** What the generators of one ApplicationSet have made so far. */
export class Tally {
  applications = 0;
  combinations = 0;
}

/** The parameters of each Application that one generator of an ApplicationSet asks for. */
export function applicationsOf(
  expansion: Expansion,
  generator: Node,
  isGo: boolean,
  tally: Tally,
): ValueMap[] {
  const found = parametersOf(expansion, generator, isGo, tally);
  const limit =
    (tally.applications + found.length > MOST_APPLICATIONS && `${MOST_APPLICATIONS} Applications`) ||
    (tally.combinations > MOST_COMBINATIONS && `${MOST_COMBINATIONS} combinations of parameters`);
  if (limit !== false) return miss(expansion, generator, `is past the limit of ${limit}`, 'local');
  tally.applications += found.length;
  return found;
}

function parametersOf(expansion: Expansion, generator: Node, isGo: boolean, tally: Tally): ValueMap[] {
  if (tally.combinations > MOST_COMBINATIONS) return [];
  const found =
    generated(expansion, generator, isGo, tally) ??
    miss(expansion, generator, 'needs a cluster or another service', 'outside');
  tally.combinations += Math.max(found.length, 1);
  return found.filter((parameters) => isSelected(parameters, generator.at('selector')));
}

function miss(expansion: Expansion, generator: Node, reason: string, cause: 'outside' | 'local'): [] {
  return expansion.miss({
    name: `a generator of ${expansion.unit.title}`,
    at: generator,
    reason,
    cause,
    digest: digestOf(expansion.unit.at.at('spec').value),
    mayBeHere: true,
  });
}

function generated(
  expansion: Expansion,
  generator: Node,
  isGo: boolean,
  tally: Tally,
): ValueMap[] | undefined {
  const withValues =
    (key: string) =>
    (parameters: ValueMap): ValueMap => ({
      ...parameters,
      ...(generator.at(key, 'values').isSet && {
        values: interpolated(generator.at(key, 'values').value ?? {}, parameters, isGo),
      }),
    });
  if (generator.at('list').isSet) {
    const elements = [
      ...asList(generator.at('list', 'elements').value),
      ...generator
        .at('list', 'elementsYaml')
        .embedded()
        .flatMap(({ value }) => asList(value)),
    ];
    return elements.every(isMap) ? elements : undefined;
  }
  if (generator.at('git').isSet) return fromGit(expansion, generator.at('git'), isGo).map(withValues('git'));
  if (generator.at('clusters').value !== undefined) {
    expansion.assumptions.push({
      text: `${expansion.unit.title} is taken to deploy to every cluster of the files.`,
    });
    const hole = (name: string): Value => holeFor(`{{${name}}}`, 'only Argo CD knows its clusters');
    return [
      withValues('clusters')(
        Object.fromEntries(
          ['name', 'nameNormalized', 'server', 'project', 'metadata'].map((key) => [key, hole(key)]),
        ),
      ),
    ];
  }
  const [first, ...others] = generator
    .at(generator.at('matrix').isSet ? 'matrix' : 'merge', 'generators')
    .items();
  if (!first) return undefined;
  const start = parametersOf(expansion, first, isGo, tally);
  if (generator.at('matrix').isSet) {
    const [second = first] = others;
    const inner = (outer: ValueMap): ValueMap[] =>
      parametersOf(
        expansion,
        second.withValue(interpolated(second.value ?? {}, outer, isGo, 'keep')),
        isGo,
        tally,
      );
    return start.flatMap((outer) =>
      tally.combinations > MOST_COMBINATIONS
        ? []
        : inner(outer).map((each) => mergeValues(each, outer) as ValueMap),
    );
  }
  const keysOf = (parameters: ValueMap): Value[] =>
    generator
      .at('merge', 'mergeKeys')
      .items()
      .map(({ string = '' }) => get(parameters, ...string.split('.')) ?? get(parameters, string) ?? null);
  const keyOf = (parameters: ValueMap): string => digestOf(keysOf(parameters));
  const isOpen = (parameters: ValueMap): boolean => firstUnknown(keysOf(parameters)) !== undefined;
  return others.reduce((all, other) => {
    const overrides = new Map(parametersOf(expansion, other, isGo, tally).map((each) => [keyOf(each), each]));
    const known = new Set(all.map(keyOf));
    const mayOverride = [...overrides].some(
      ([key, each]) => !known.has(key) && (isOpen(each) || all.some(isOpen)),
    );
    if (mayOverride)
      miss(expansion, other, 'overrides values for clusters that only Argo CD knows', 'outside');
    return all.map((each) => mergeValues(each, overrides.get(keyOf(each)) ?? {}) as ValueMap);
  }, start);
}

function fromGit(expansion: Expansion, git: Node, isGo: boolean): ValueMap[] {
  const { inputs } = expansion;
  const isFiles = git.at('files').isSet;
  const entries = git.at(isFiles ? 'files' : 'directories').items();
  const patterns = (excludes: boolean): Node[] =>
    entries.filter((each) => (each.at('exclude').value === true) === excludes).map((each) => each.at('path'));
  // Argo CD matches files as git does, where a star crosses folders.
  const matches = (name: string, { string = '' }: Node): boolean =>
    matchesGlob(name, string) || (isFiles && matchesFlatGlob(name, string));
  const prefix = git.at('pathParamPrefix').string;
  const seen = new Set<string>();
  return patterns(false).flatMap((pattern) => {
    const fixed =
      pattern.string === undefined
        ? (pattern.text ?? '.')
        : folderOf(pattern.string.replace(/[*?[{].*/, '')) || '.';
    const place = folderOfSource(expansion, git, {
      at: pattern,
      path: fixed,
      given: expansion.unit.at.at('spec').value ?? null,
    });
    const top = place?.top;
    if (!place || top === undefined) return [];
    const files = inputs.list(place.folder);
    const paths = isFiles
      ? files
      : unique(files.flatMap(foldersAbove))
          .filter((folder) => isInside(top, folder))
          .sort();
    return paths.flatMap((path) => {
      const name = relativePath(top, path);
      if (seen.has(name) || !matches(name, pattern) || (!isFiles && baseName(name).startsWith('.')))
        return [];
      seen.add(name);
      if (patterns(true).some((excluded) => matches(name, excluded))) return [];
      const own = pathParameters(
        isFiles ? folderOf(name) || '.' : name,
        isFiles ? baseName(name) : undefined,
        isGo,
        prefix,
      );
      const contents = isFiles
        ? inputs.docs(path).flatMap(({ value }) => (isList(value) ? value : [value]))
        : [{}];
      return contents.map((content) => ({ ...Object.fromEntries(entriesAt(content)), ...own }));
    });
  });
}

function pathParameters(
  path: string,
  filename: string | undefined,
  isGo: boolean,
  prefix: string | undefined,
): ValueMap {
  const normalized = (name: string): string =>
    name
      .toLowerCase()
      .replace(/[^-a-z0-9.]/g, '-')
      .replace(/^[-.]+|[-.]+$/g, '');
  const fields = {
    basename: baseName(path),
    basenameNormalized: normalized(baseName(path)),
    ...(filename !== undefined && { filename, filenameNormalized: normalized(filename) }),
  };
  const segments = path.split('/');
  if (isGo) {
    const own = { path: { path, segments, ...fields } };
    return prefix ? { [prefix]: own } : own;
  }
  const key = prefix ? `${prefix}.path` : 'path';
  return {
    [key]: path,
    ...Object.fromEntries(Object.entries(fields).map(([field, value]) => [`${key}.${field}`, value])),
    ...Object.fromEntries(segments.map((segment, index) => [`${key}[${index}]`, segment])),
  };
}

function isSelected(parameters: ValueMap, selector: Node): boolean {
  const valueOf = (key: string): Value | undefined => parameters[key] ?? get(parameters, ...key.split('.'));
  const isAmong = (key: string, values: readonly Value[]): boolean | undefined => {
    const value = valueOf(key);
    return typeof value === 'object' ? undefined : value !== undefined && values.includes(String(value));
  };
  return (
    entriesAt(selector.value, 'matchLabels').every(([key, wanted]) => isAmong(key, [wanted]) !== false) &&
    selector
      .at('matchExpressions')
      .items()
      .every((expression) => {
        const [key = '', operator] = [expression.at('key').string, expression.at('operator').string];
        if (operator?.endsWith('Exists') || operator === 'DoesNotExist')
          return (valueOf(key) !== undefined) === (operator === 'Exists');
        return isAmong(key, asList(expression.at('values').value)) !== (operator !== 'In');
      })
  );
}
