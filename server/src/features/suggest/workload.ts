import { coverageOfException } from '../../analysis/coverage';
import { suggestFor, type Proposal, type Suggestion } from '../../analysis/suggest';
import { slug } from '../../analysis/suggest/draft';
import { counterpartOf, smallestExtension } from '../../analysis/suggest/extend';
import { editsOf, type Mend } from '../../analysis/suggest/mend';
import { ENFORCE_LABEL } from '../../analysis/suggest/psa';
import { proposalAsYaml, summaryOf } from '../../analysis/suggest/write';
import { readExceptions } from '../../engines';
import { findNamespace } from '../../engines/requests/namespaces';
import type { Cluster } from '../../model/cluster';
import type { Edit } from '../../model/finding';
import { folderOf } from '../../model/paths';
import { describeResource } from '../../model/resource';
import { display } from '../../model/unknown';
import { asText, firstUnknown, get } from '../../model/value';
import { listOf } from '../../model/wording';
import type { Workload } from '../../model/workload';
import type { Action } from '../provider';

/** The better way first. Each is offered only once a simulation has borne it out. */
export function workloadActions(workload: Workload, cluster: Cluster): Action[] {
  const suggestion = cluster.deriveFor(suggestFor, workload);
  return [
    ...suggestion.mends.map(mendAction),
    ...extendActions(workload, cluster),
    ...writeActions(suggestion, cluster),
  ];
}

function mendAction(mend: Mend): Action {
  const { admits, satisfies, steps } = mend;
  return {
    title: `Change the workload to satisfy ${listOf(satisfies, 'and', 3)}${admits ? ', with no exception' : ''}`,
    edits: editsOf(mend),
    preview: `If the workload can run this way: ${steps.join('; ')}.`,
  };
}

function extendActions(workload: Workload, cluster: Cluster): Action[] {
  const extension = cluster.deriveFor(smallestExtension, workload);
  if (!extension) return [];
  const { exception, edits, trial } = extension;
  const extended = counterpartOf(exception, trial, cluster);
  const others = (extended ? coverageOfException(trial, extended) : [])
    .filter(({ matched, simulation }) => matched === true && simulation.workload !== workload)
    .map(({ simulation }) => describeResource(simulation.workload));
  const shared = others.length > 0 ? ` It also covers ${listOf(others, 'and', 3)}.` : '';
  return [
    {
      title: `Extend exception ${display(exception.name)} to admit it`,
      edits,
      preview: `With this, ${describeResource(workload)} is admitted. All that the exception matches gets the same.${shared}`,
    },
  ];
}

function writeActions(suggestion: Suggestion, cluster: Cluster): Action[] {
  const { workload, proposals } = suggestion;
  const namespace = workload.namespace === undefined ? undefined : findNamespace(cluster, workload.namespace);
  const label = proposals.find(({ form }) => form === 'psa');
  const level = display(asText(get(label?.object, ...ENFORCE_LABEL)) ?? '');
  const relabel: Edit[] =
    label && namespace ? [{ op: 'set', at: namespace.node.at(...ENFORCE_LABEL), value: level }] : [];
  const written = proposals.filter((proposal) => proposal !== label || !namespace);
  const file: Edit[] =
    written.length > 0
      ? [
          {
            op: 'create-file',
            path: pathFor(workload, written, cluster),
            text: written.map(proposalAsYaml).join('---\n'),
          },
        ]
      : [];
  if (proposals.length === 0) return [];
  const lowering = label && `lower Pod Security in ${display(workload.namespace ?? '')} to ${level}`;
  const title = listOf([
    ...(proposals.some(({ form }) => form !== 'psa') ? ['write the narrowest exception in a new file'] : []),
    ...(lowering ? [lowering] : []),
  ]);
  const assumed = workload.namespaceAssumed
    ? [`The manifest names no namespace, so this is for ${display(workload.namespace ?? '')}.`]
    : [];
  return [
    {
      title: title.charAt(0).toUpperCase() + title.slice(1),
      edits: [...file, ...relabel],
      preview: [summaryOf(suggestion), ...assumed, ...(label?.notes ?? [])].join(' '),
    },
  ];
}

/** With the other exceptions of this sort, or beside the workload. One that quotes a template must stay in its chart. */
function pathFor(workload: Workload, proposals: readonly Proposal[], cluster: Cluster): string {
  const isTemplated = proposals.some(({ object }) => firstUnknown(object));
  const peer = cluster
    .collect(readExceptions)
    .find(
      ({ form, node, metadata }) => form === proposals[0]?.form && node.doc.origin === 'written' && metadata,
    );
  const folder = folderOf(((!isTemplated && peer?.node) || workload.node).file.path);
  return `${folder && `${folder}/`}${slug(workload.name) || slug(workload.kind)}-exception.yaml`;
}
