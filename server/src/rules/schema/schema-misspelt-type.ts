import { closest } from '../../expr/spelling';
import type { Node } from '../../model/node';
import { parseApiVersion } from '../../model/resource';
import { quote } from '../../model/wording';
import { changeTo } from '../change-to';
import type { Report, Rule } from '../rule';
import { isWhole } from '../whole';

/** No other kind of these groups is spelt nearly alike. */
const KINDS_BY_GROUP = new Map([
  ['kyverno.io', ['PolicyException', 'ClusterPolicy']],
  ['policies.kyverno.io', ['PolicyException', 'ValidatingPolicy']],
  ['uds.dev', ['Exemption']],
]);

export const misspeltType: Rule = {
  id: 'schema-misspelt-type',
  severity: 'error',
  summary: 'The kind or API group of an exception or policy is misspelt',
  check: ({ file }) => file.writtenRoots.flatMap((root) => reportOn(root) ?? []),
};

function reportOn(root: Node): Report | undefined {
  const [apiVersion, kind] = [root.at('apiVersion').string, root.at('kind').string];
  if (apiVersion === undefined || kind === undefined || !isWhole(root)) return undefined;
  const { group, version } = parseApiVersion(apiVersion);
  const kinds = KINDS_BY_GROUP.get(group);
  if (kinds) {
    const meant = kinds.includes(kind) ? undefined : closest(kind, kinds);
    return meant === undefined
      ? undefined
      : report(root.at('kind'), `${group} has no kind ${quote(kind)}`, meant);
  }
  const groups = [...KINDS_BY_GROUP].flatMap(([name, served]) => (served.includes(kind) ? [name] : []));
  const meant = groups.find((each) => each.startsWith(`${group}.`)) ?? closest(group, groups);
  return meant === undefined
    ? undefined
    : report(root.at('apiVersion'), `${kind} is in ${meant}, not ${quote(group)}`, `${meant}/${version}`);
}

function report(at: Node, statement: string, value: string): Report {
  return {
    at,
    message: `${statement}, so the cluster will reject this object. Did you mean ${quote(value)}?`,
    fixes: [changeTo(at, value)],
  };
}
