import type { Cluster } from '../../../model/cluster';
import type { Node } from '../../../model/node';
import { some, type Truth } from '../../../model/truth';
import { display } from '../../../model/unknown';
import { ruleAllows, ruleLists } from '../../../kubernetes/rbac/access';
import { kyvernoReleases } from '../read/installation/charts';
import { accountOf, rbacWithKyverno } from './accounts';
import { extensionsOf, type Extension } from './extensions';
import type { Need } from './need';
import { allNeeds } from './needs';

/** A need that is certainly not met. */
export interface Lack extends Need {
  readonly missing: readonly string[];
  /** A rule of the right controller that names the resource, without those verbs. */
  readonly shortRule: Node | undefined;
  /** A role that has those verbs, and gives them to another controller that has no use for them. */
  readonly misdirected: Extension | undefined;
}

export function isGranted(need: Need, verb: string, cluster: Cluster): Truth {
  const { controller, isChecked, group, resource, namespace, name } = need;
  const key = [
    controller,
    isChecked,
    verb,
    resource,
    ...[group, namespace ?? '', name ?? ''].map(display),
  ].join(' ');
  const account = cluster.deriveFor(accountOf, controller);
  // Kyverno asks the API server about the account alone, without its groups.
  const identity = isChecked ? { ...account, groups: [] } : account;
  return cluster.remembered(isGranted, key, () =>
    rbacWithKyverno(cluster).allows(identity, { ...need, verb }),
  );
}

export function lackOf(cluster: Cluster, need: Need): Lack | undefined {
  if (need.job === 'scan' && cluster.derive(hasNoReportsController)) return undefined;
  const missing = need.verbs.filter((verb) => isGranted(need, verb, cluster) === false);
  if (missing.length === 0) return undefined;
  const extensions = extensionsOf(cluster);
  const isOwn = ({ controllers }: Extension): boolean => controllers.includes(need.controller);
  const shortRule = extensions
    .filter(isOwn)
    .flatMap(({ rules }) => rules.items())
    .find((rule) => ruleLists(rule, need) === true && !rule.at('resourceNames').isSet);
  const misdirected = extensions.find(
    (extension) =>
      !isOwn(extension) &&
      missing.some((verb) => isWriting(verb) && extensionAllows(extension, need, verb)) &&
      !cluster
        .deriveFor(needsServedBy, extension)
        .some(({ resource, verbs }) => resource === need.resource && verbs.some(isWriting)),
  );
  return { ...need, missing, shortRule, misdirected };
}

function hasNoReportsController(cluster: Cluster): boolean {
  const releases = kyvernoReleases(cluster);
  return (
    releases.length > 0 &&
    releases.every(({ values }) => values.at('reportsController', 'enabled').value === false)
  );
}

export function allLacks(cluster: Cluster): Lack[] {
  return allNeeds(cluster).flatMap((need) => cluster.deriveFor(lackOf, need) ?? []);
}

/** Every controller has some use for reading, so only a verb that writes shows what a role was meant for. */
function isWriting(verb: string): boolean {
  return !['get', 'list', 'watch'].includes(verb);
}

function extensionAllows({ rules }: Extension, need: Need, verb: string): boolean {
  return some(rules.items(), (rule) => ruleAllows(rule, { ...need, verb })) === true;
}

/** The needs of its controllers for which it allows at least one verb. */
export function needsServedBy(cluster: Cluster, extension: Extension): Need[] {
  return allNeeds(cluster).filter(
    (need) =>
      extension.controllers.includes(need.controller) &&
      need.verbs.some((verb) => extensionAllows(extension, need, verb)),
  );
}
