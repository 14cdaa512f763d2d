import type { Node } from '../../model/node';
import { readResources } from '../../model/resource';
import type { EnginePlugin } from '../plugin';
import { udsFeatures } from './editor';
import { examine, NO_MATCH } from './evaluate/examine';
import { mutate } from './evaluate/mutate';
import { reach } from './evaluate/reach';
import { topics } from './evaluate/topics';
import { validate } from './evaluate/validate';
import { udsInventory } from './inventory';
import { readSchemaBindings } from './read/bindings';
import { EXEMPTION_NAMESPACE, holdsExemptions, isEntry, readEntries } from './read/exemptions';
import { assumptions, readAllNamespacesSwitches, UDS_RELEASES } from './read/installation';
import { acceptsExemptionsIn } from './read/refusals';
import { udsRequirements } from './requirements';
import { udsRules } from './rules';
import { udsWriter } from './suggest';

/** Anything of the `uds.dev` group, such as a Package, means that UDS Core is there to read it. */
function readSigns(root: Node): Node[] {
  const isSign =
    holdsExemptions(root) ||
    root.read(readResources).some(({ group }) => group === 'uds.dev') ||
    root.read(readAllNamespacesSwitches).length > 0;
  return isSign ? [root] : [];
}

export const uds: EnginePlugin = {
  id: 'uds',
  title: 'UDS Core',
  mentions:
    /uds\.dev|uds-core\.pepr|UDSBundle|uds-exemptions|ZarfPackageConfig|istioGatewayNodeport|allowAllNsExemptions|ALLOW_ALL_NS_EXEMPTIONS|allow_all_ns_exemptions|additionalIgnoredNamespaces|\bexemptions"?\s*:/,
  owns: holdsExemptions,
  readExceptions: readEntries,
  readSchemaBindings,
  releases: UDS_RELEASES,
  inUse: (cluster) => cluster.collect(readSigns).length > 0,
  assumptions,
  evaluates: () => false,
  mutate,
  validate,
  examine: (exception, request, cluster) =>
    isEntry(exception) ? examine(exception, request, cluster) : NO_MATCH,
  reach: (exception, cluster) => (isEntry(exception) ? reach(exception, cluster) : ''),
  governingTypes: (cluster, namespace) =>
    acceptsExemptionsIn(cluster, namespace ?? EXEMPTION_NAMESPACE) === true
      ? [{ group: 'uds.dev', resource: 'exemptions', isException: true }]
      : [],
  topics,
  rules: udsRules,
  editor: [udsFeatures],
  writer: udsWriter,
  live: {
    types: ['exemptions', 'clusterconfig', 'clusterconfigs'].map((resource) => ({
      group: 'uds.dev',
      resource,
    })),
    onlySetsDefaults: true,
    // The rule uds-unneeded-policy looks at an entry's policies.
    removableParts: () => [],
  },
  inventory: udsInventory,
  diff: { requirements: udsRequirements },
  // The entries of an Exemption may share one date, so which of them should go is not clear.
  lifetimes: { removal: () => [] },
};
