import { load } from '../model/libraries';

const NUMBER = '(?:0|[1-9]\\d{0,14})';
const LABEL = `(?:${NUMBER}|\\d*[A-Za-z-][\\w-]*)`;
const VERSION = new RegExp(
  `^${NUMBER}\\.${NUMBER}\\.${NUMBER}(-${LABEL}(\\.${LABEL})*)?(\\+[\\w-]+(\\.[\\w-]+)*)?$`,
);

/** The order of two strict semantic versions (three numbers, no `v`); undefined if either is not one. */
export function compareVersions(left: string, right: string): number | undefined {
  const valid = (text: string): boolean => text.length < 256 && !text.includes('_') && VERSION.test(text);
  return valid(left) && valid(right) ? load.compareSemver()(left, right) : undefined;
}

/** Kyverno's ranges: `>=1.2.0 <2.0.0 || 3.x`. A version that cannot be read counts as 0.0.0. */
export function matchesRange(version: string, range: string): boolean | undefined {
  const subject = compareVersions(version, version) === undefined ? '0.0.0' : version;
  const alternatives = range.split('||').map((alternative) =>
    alternative
      .trim()
      .replace(/([<>=!])\s+/g, '$1')
      .split(/\s+/)
      .map((comparison) => satisfies(subject, comparison)),
  );
  if (alternatives.flat().includes(undefined)) return undefined;
  return alternatives.some((results) => results.every(Boolean));
}

function satisfies(version: string, comparison: string): boolean | undefined {
  const [, operator = '', bound = ''] = /^([<>=!]*)(.*)$/s.exec(comparison) ?? [];
  const order =
    bound.endsWith('.x') && !operator.startsWith('!')
      ? orderToSeries(version, bound)
      : compareVersions(version, bound);
  if (order === undefined) return undefined;
  if (/^={0,2}$/.test(operator)) return order === 0;
  if (/^!=?$/.test(operator)) return order !== 0;
  return { '>': order > 0, '>=': order >= 0, '<': order < 0, '<=': order <= 0 }[operator];
}

/** Whether the version is before, in or after `1.x` or `1.2.x`. */
function orderToSeries(version: string, series: string): number | undefined {
  const [, major, minor] = /^(\d+)(?:\.(\d+))?\.x$/.exec(series) ?? [];
  const next = minor === undefined ? `${Number(major) + 1}.0.0` : `${major}.${Number(minor) + 1}.0`;
  const [toFirst, toNext] = [
    compareVersions(version, `${major}.${minor ?? 0}.0`),
    compareVersions(version, next),
  ];
  if (toFirst === undefined || toNext === undefined) return undefined;
  return toFirst < 0 ? -1 : Number(toNext >= 0);
}
