import {
  ARGO_HOOK,
  ARGO_WAVE,
  EARLY,
  HELM_HOOK,
  HELM_WEIGHT,
  ORDINARY,
  turnOf,
} from '../../../kubernetes/install-order';
import { readWorkloads } from '../../../kubernetes/requests/workloads';
import type { Cluster } from '../../../model/cluster';
import { unique } from '../../../model/collections';
import type { Node } from '../../../model/node';
import { isInside } from '../../../model/paths';
import { display } from '../../../model/unknown';
import { isList, isMap, withValue, type Path, type Value, type ValueMap } from '../../../model/value';
import type { Workload } from '../../../model/workload';
import { isWritten, standsInParent, textOf } from '../../../text/edit/place';
import type { Proposal } from '../draft';
import { proposalAsYaml } from '../write';
import { conditionsOf, isAtTopLevel, isPortable } from './conditions';

/** Where a new exception goes. */
interface Surroundings {
  readonly cluster: Cluster;
  readonly workload: Workload;
  /** The objects of its sort there, nearest first. */
  readonly neighbours: readonly Node[];
  /** The folder of the chart, if it goes into one. */
  readonly chart: string | undefined;
}

const ORDERING = /^(helm\.sh\/hook|argocd\.argoproj\.io\/(hook|sync-))/;
/** These describe one exception, so the next must not inherit them. */
const PERSONAL = /ttl|expir|owner|ticket|reason|approv|\/(name|component)$|^app$/i;
const LABEL_HELPER = /\{\{-?\s*(?:include|template) ("[^"]*labels[^"]*") [.$]\s*\|\s*n?indent 4\s*-?\}\}/i;

/** Holds the places of template text while the object is written as YAML, which would quote it. */
class Verbatim {
  private readonly texts: string[] = [];

  mark(text: string): string {
    return `CarveoutVerbatim${this.texts.push(text) - 1}X`;
  }

  restore(yaml: string): string {
    return yaml.replace(
      /CarveoutVerbatim(\d+)X(?:: null)?/g,
      (_, index: string) => this.texts[Number(index)] ?? '',
    );
  }
}

/** The proposal as its neighbours are written: namespace, labels, hooks and waves, and a chart's conditions. */
export function styledYaml(proposal: Proposal, around: Surroundings): string {
  const verbatim = new Verbatim();
  const { chart, workload } = around;
  const isOwnChart = chart !== undefined && isInside(chart, workload.node.file.path);
  const retemplated = isOwnChart ? withTemplates(proposal.object, workload, verbatim) : proposal.object;
  const { annotations, ...metadata } = mapAt(retemplated, 'metadata');
  const extra = {
    labels: labelsFor(around, verbatim),
    annotations: { ...orderingFor(around, verbatim), ...(isMap(annotations) && annotations) },
  };
  const object = {
    ...retemplated,
    metadata: {
      ...metadata,
      ...namespaceFor(around, verbatim),
      ...Object.fromEntries(Object.entries(extra).filter(([, map]) => Object.keys(map).length > 0)),
    },
  };
  const yaml = verbatim.restore(proposalAsYaml({ ...proposal, object }, chart !== undefined));
  const conditions = chart === undefined ? [] : conditionsFor(around, chart, isOwnChart);
  // Helm would glue a trimmed action's neighbours together, so each document starts inside its conditions.
  return `${conditions.map((each) => `${each}\n`).join('')}---\n${yaml}${'{{- end }}\n'.repeat(conditions.length)}`;
}

function mapAt(value: ValueMap, key: string): ValueMap {
  const inner = value[key];
  return isMap(inner) ? inner : {};
}

/** The text of a scalar that its file spells out on one line, in a way that another file can copy. */
function spellingOf(node: Node, object: Node): string | undefined {
  if (!node.isSet || !isWritten(node) || !standsInParent(node)) return undefined;
  const line = /^["']?([^\s"':]+)["']?:[ \t]+(.*?)(?:[ \t]+#.*)?\r?$/m.exec(
    node.file.text.slice(node.span('entry').start).split('\n', 1)[0] ?? '',
  );
  const text = line?.[1] === node.step && !/^[*&|>]/.test(textOf(node)) ? line?.[2] : undefined;
  return text?.includes('{{') && !(isPortable(text) && isAtTopLevel(object)) ? undefined : text;
}

function copied(node: Node, object: Node, verbatim: Verbatim): Value | undefined {
  const spelling = node.doc.origin === 'written' ? undefined : spellingOf(node, object);
  if (spelling?.includes('{{')) return verbatim.mark(spelling);
  return isWritten(node) && standsInParent(node) ? node.string : undefined;
}

function namespaceFor({ neighbours: [nearest] }: Surroundings, verbatim: Verbatim): ValueMap {
  const node = nearest?.at('metadata', 'namespace');
  const namespace = nearest && node && (copied(node, nearest, verbatim) ?? node.string);
  return namespace === undefined ? {} : { namespace };
}

/** The entries that every neighbour has, with one value. */
function sharedEntries(neighbours: readonly Node[], key: string): [string, Node][] {
  const shown = (object: Node, name: string): string => display(object.at('metadata', key, name).text ?? '');
  const [nearest] = neighbours;
  return (nearest?.at('metadata', key).entries() ?? []).filter(([name]) =>
    neighbours.every((other) => nearest && shown(other, name) === shown(nearest, name)),
  );
}

function copiedEntries(entries: [string, Node][], object: Node, verbatim: Verbatim): ValueMap {
  return Object.fromEntries(
    entries.flatMap(([key, node]) => {
      const value = copied(node, object, verbatim);
      return value === undefined ? [] : [[key, value]];
    }),
  );
}

function labelsFor({ neighbours, chart, cluster }: Surroundings, verbatim: Verbatim): ValueMap {
  const [nearest, other] = neighbours;
  if (!nearest) return {};
  const name = display(nearest.at('metadata', 'name').text ?? '');
  const records: readonly string[] = Object.values(cluster.settings.annotations.keys);
  const shared = sharedEntries(neighbours, 'labels').filter(
    ([key, { string }]) =>
      !PERSONAL.test(key) &&
      !records.includes(key) &&
      (other !== undefined || !string || !name.includes(string)),
  );
  const metadata = /^metadata:[^]*?(?=^\w)/m.exec(
    nearest.file.text.slice(nearest.at('metadata').span('key').start),
  );
  const helper =
    chart !== undefined && isAtTopLevel(nearest) ? LABEL_HELPER.exec(metadata?.[0] ?? '')?.[1] : undefined;
  return {
    ...copiedEntries(shared, nearest, verbatim),
    ...(helper && { [verbatim.mark(`{{- include ${helper} . | nindent 4 }}`)]: null }),
  };
}

/** A workload in an early hook or wave needs an earlier one. Otherwise the exception arrives when its neighbour does. */
function orderingFor({ neighbours: [nearest], workload, chart }: Surroundings, verbatim: Verbatim): ValueMap {
  const annotations = workload.node.at('metadata', 'annotations');
  const hooks = annotations.at(HELM_HOOK).string;
  if (chart !== undefined && hooks?.includes('pre-')) {
    const weight = Number(annotations.at(HELM_WEIGHT).string) || 0;
    return { [HELM_HOOK]: hooks, [HELM_WEIGHT]: String(weight - 1) };
  }
  const turn = workload.node.doc.unit?.installer === 'argo' ? turnOf(workload.node) : undefined;
  const usual = (nearest && turnOf(nearest)) ?? { phase: ORDINARY, wave: 0 };
  if (turn && (turn.phase - usual.phase || turn.wave - usual.wave) < 0)
    return { ...(turn.phase === EARLY && { [ARGO_HOOK]: 'PreSync' }), [ARGO_WAVE]: String(turn.wave - 1) };
  const entries = nearest?.at('metadata', 'annotations').entries() ?? [];
  const ordering = entries.filter(([key]) => ORDERING.test(key));
  if (nearest) return copiedEntries(ordering, nearest, verbatim);
  // Helm would send the workload before the first exception of its chart.
  return chart === undefined ? {} : { [HELM_HOOK]: 'pre-install,pre-upgrade' };
}

/** Those that all the chart's exceptions share, unless one switches another workload; then the workload's own. */
function conditionsFor(
  { neighbours, workload, cluster }: Surroundings,
  chart: string,
  isOwnChart: boolean,
): string[] {
  const own = isOwnChart ? conditionsOf(workload.node) : [];
  const others = cluster
    .collect(readWorkloads)
    .filter(({ pod, node }) => pod && node !== workload.node && isInside(chart, node.file.path))
    .flatMap(({ node }) => conditionsOf(node));
  const [first = [], ...rest] = neighbours.map(conditionsOf);
  const shared = first.filter((each) => rest.every((list) => list.includes(each)) && !others.includes(each));
  return unique([...shared, ...own]);
}

/** The workload's name and namespace as its template writes them, so that every release gets its own. */
function withTemplates(object: ValueMap, workload: Workload, verbatim: Verbatim): ValueMap {
  const templateOf = (key: string): string | undefined => {
    const node = workload.node.at('metadata', key);
    if (key === 'namespace' && !(node.isSet && isWritten(node))) return '{{ .Release.Namespace }}';
    const text = spellingOf(node, workload.node)
      ?.replace(/^(["'])(.*)\1$/, '$2')
      .replace(/\s*\|\s*s?quote(?=\s*-?\}\})/g, '');
    return text?.includes('{{') ? text : undefined;
  };
  const [name, namespace] = [templateOf('name'), templateOf('namespace')];
  const swap = (text: string, known: unknown, template: string | undefined, before: string): string =>
    typeof known === 'string' && template !== undefined
      ? text.replace(new RegExp(`(?<=${before})${known.replaceAll('.', '\\\\?\\.')}(?![a-z0-9])`, 'g'), () =>
          verbatim.mark(template),
        )
      : text;
  const changed = mapStrings(object, [], (text, path) => {
    const key = path.findLast((step) => typeof step === 'string');
    if (key === 'namespace' || key === 'namespaces')
      return text === workload.namespace ? swap(text, text, namespace, '^') : text;
    if (key === 'names' || (key === 'name' && path.includes('matcher')))
      return swap(text, workload.name, name, '^\\^?');
    if (key !== 'expression') return text;
    const named = swap(text, workload.name, name, `[nN]ame(?: == |\\.\\w+\\()r?['"]\\^?`);
    return swap(named, workload.namespace, namespace, `namespace == ['"]`);
  });
  return isMap(changed) ? changed : object;
}

function mapStrings(value: Value, path: Path, change: (text: string, path: Path) => string): Value {
  if (typeof value === 'string') return change(value, path);
  if (isList(value)) return value.map((item, index) => mapStrings(item, [...path, index], change));
  if (!isMap(value)) return value;
  return Object.entries(value).reduce<Value>(
    (map, [key, inner]) => withValue(map, [key], mapStrings(inner, [...path, key], change)),
    value,
  );
}
