import { keptObject } from '../../analysis/inventory/pick';
import { unique } from '../../model/collections';
import { display } from '../../model/unknown';
import { listOf } from '../../model/wording';
import { WITHOUT_EXCEPTIONS, type EnginePlugin } from '../plugin';
import { evaluates, mutate, validate } from './evaluate';
import { readOtherWebhooks, readPolicyObjects } from './read/policies';
import { indirectEffectOf, requirements } from './requirements';

/** Admission control that Carveout cannot run. It makes unknown the requests that it may match. */
export const other: EnginePlugin = {
  ...WITHOUT_EXCEPTIONS,
  id: 'other',
  title: 'Other admission control',
  mentions:
    /(constraints|mutations|config|templates)\.gatekeeper\.sh\/|policies\.kubewarden\.io\/|kind["']?\s*:\s*["']?MutatingAdmissionPolicy/,
  owns: (root) => root.read(readPolicyObjects).length > 0,
  inUse: (cluster) =>
    cluster.collect(readPolicyObjects).length + cluster.collect(readOtherWebhooks).length > 0,
  assumptions(cluster) {
    const names = unique(cluster.collect(readOtherWebhooks).map(({ name }) => display(name)));
    return names.length > 0
      ? [{ text: `The webhooks of ${listOf(names, 'and', 5)} admit every request and change nothing.` }]
      : [];
  },
  evaluates,
  mutate,
  validate,
  rules: [],
  writer: { drafts: () => [] },
  inventory: {
    bypasses: () => [],
    kept: (root) => root.read(readPolicyObjects).map(({ node }) => keptObject(node)),
  },
  diff: { indirectEffectOf, requirements },
};
