import { closest } from '../../../../expr/spelling';
import type { Release } from '../../../../kubernetes/helm-releases';
import type { Cluster } from '../../../../model/cluster';
import type { Node } from '../../../../model/node';
import { sameValue } from '../../../../model/value';
import type { Report, Rule } from '../../../../rules/rule';
import { CATALOG, chartReleases, installedForm, ruleNamesOf } from '../../read/catalog';
import { kyvernoReleases, versionInChart } from '../../read/installation/charts';
import { CHART_KEYS } from '../../read/installation/defaults';
import { isBlank } from '../../read/refusal';
import { hasBehaviour } from '../../releases';

/** The values of kyverno-policies that only one form of its policies reads. */
const READ_ONLY_BY = {
  ClusterPolicy: ['policyExclude', 'policyPreconditions', 'validationFailureActionOverrides'],
  ValidatingPolicy: ['vpolExclude', 'vpolExcludeByPolicy'],
} as const;
const BY_POLICY = [
  'policyExclude',
  'policyPreconditions',
  'vpolExcludeByPolicy',
  'validationFailureActionByPolicy',
];

/** Where people put a value of Kyverno's chart, and where the chart reads it. */
const MISPLACED: Readonly<Record<string, string>> = {
  policyExceptions: 'features.policyExceptions',
  'config.policyExceptions': 'features.policyExceptions',
  'admissionController.policyExceptions': 'features.policyExceptions',
  'features.policyException': 'features.policyExceptions',
  'features.policyExceptions.enable': 'features.policyExceptions.enabled',
  'features.policyExceptions.namespaces': 'features.policyExceptions.namespace',
  ...Object.fromEntries(
    [...Object.keys(CHART_KEYS), 'resourceFilters', 'excludeGroups', 'excludeUsernames', 'webhooks'].map(
      (key) => [key, `config.${key}`],
    ),
  ),
};

export const unreadValue: Rule = {
  id: 'kyverno-unread-value',
  severity: 'warning',
  summary: "Kyverno's charts do not read a value that is meant to exempt something",
  *check({ file, cluster }) {
    const isHere = ({ values }: Release): boolean => values.file.path === file.source.path;
    for (const release of chartReleases(cluster).filter(isHere)) {
      const unread = ofOtherForm(release.values, cluster);
      yield* [
        ...unread,
        ...(unread.length > 0 ? [] : ofLaterChart(release)),
        ...unknownPolicies(release.values),
      ];
    }
    // Charts before 3.0, and other vendors', have other keys.
    for (const { values } of kyvernoReleases(cluster).filter(
      (each) => isHere(each) && versionInChart(each) !== undefined && !each.version?.includes('-bb'),
    ))
      yield* misplaced(values);
  },
};

function writtenAt(values: Node, path: string): Node | undefined {
  const node = values.at(...path.split('.'));
  return node.parent?.entries().some(([key]) => key === node.step) &&
    !isBlank(node) &&
    !sameValue(node.value, {})
    ? node
    : undefined;
}

function ofOtherForm(values: Node, cluster: Cluster): Report[] {
  const form = CATALOG.map(({ name }) => installedForm(name, cluster)).find(Boolean);
  if (!form) return [];
  const other = form === 'ClusterPolicy' ? 'ValidatingPolicy' : 'ClusterPolicy';
  return READ_ONLY_BY[other].flatMap((key): Report[] => {
    const node = writtenAt(values, key);
    if (!node) return [];
    return [
      {
        at: { node, part: 'key' },
        message: `Only the chart's ${other} templates read ${key}. It installs the ${form} form here, so this is dropped without a word and exempts nothing. Write a ${form === 'ClusterPolicy' ? '' : 'CEL '}PolicyException, or set policyType to ${other}.`,
        related: values.at('policyType').isSet
          ? [{ at: values.at('policyType'), message: 'The form is chosen here' }]
          : [],
      },
    ];
  });
}

function ofLaterChart(release: Release): Report[] {
  const releasedWith = versionInChart(release);
  if (releasedWith === undefined || hasBehaviour(releasedWith, 'chartHasVpolExclude')) return [];
  return READ_ONLY_BY.ValidatingPolicy.flatMap((key): Report[] => {
    const node = writtenAt(release.values, key);
    const message = `Chart ${release.version} does not read ${key}, so it exempts nothing. Use chart 3.8.0 or later, or write a CEL PolicyException.`;
    return node ? [{ at: { node, part: 'key' }, message }] : [];
  });
}

/** The chart looks a policy up by its name, and a few excludes by their rule's. */
function unknownPolicies(values: Node): Report[] {
  if (writtenAt(values, 'customPolicies')) return [];
  const policies = CATALOG.map(({ name }) => name);
  return BY_POLICY.flatMap((key) => values.at(key).entries()).flatMap(([name, node]): Report[] => {
    const isKnown = policies.includes(name) || CATALOG.some((entry) => ruleNamesOf(entry).includes(name));
    const meant = isKnown ? undefined : closest(name, policies);
    if (meant === undefined) return [];
    return [
      {
        at: { node, part: 'key' },
        message: `The chart has no policy "${name}", so it does not read this. Use ${meant}.`,
        fixes: node.parent?.at(meant).isSet
          ? []
          : [
              {
                title: `Rename to ${meant}`,
                safe: false,
                edits: [{ op: 'rename-key', at: node, key: meant }],
              },
            ],
      },
    ];
  });
}

function misplaced(values: Node): Report[] {
  return Object.entries(MISPLACED).flatMap(([path, meant]): Report[] => {
    const node = writtenAt(values, path);
    return node
      ? [
          {
            at: { node, part: 'key' },
            message: `Kyverno's chart does not read ${path}, so it has no effect. Use ${meant}.`,
          },
        ]
      : [];
  });
}
