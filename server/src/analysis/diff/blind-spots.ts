import { groupBy, unique, uniqueBy } from '../../model/collections';
import { Node } from '../../model/node';
import { relativePath } from '../../model/paths';
import { lineageOf, type Unit, type Unread } from '../../model/unit';
import { display } from '../../model/unknown';
import { listOf } from '../../model/wording';
import { ENGINES } from '../../plugin/engines';
import { sha256 } from '../../sources/digest';
import { steersPolicy } from '../../sources/objects/steering';
import type { HiddenInput } from '../../sources/source';
import type { WorkspaceFile } from '../../workspace/file';
import type { Snapshot } from '../../workspace/snapshot';
import { describeResource } from '../../model/resource';
import { concealedValueOf } from '../../model/secret';
import { consultedIn, contentOf, type Consulted } from './consulted';
import { unknownChange, type Change } from './change';
import type { BlindSpot, Version } from './sides';

/** The actions that decide whether, how often and with what variables a part of a template is written. */
const CONTROL = /\{\{-?\s*(?:if|else|range|with|\$\w+\s*:?=)[^]*?\}\}|\{%[^]*?%\}/g;

const MOST_ALIKE = 3;

const ADVICE: Readonly<Record<Unread['cause'], string>> = {
  local: '',
  outside: '',
  remote:
    ' Run carveout pull, or list it under helm.assumeNoPolicy if you trust it to hold no policy or exception.',
  template: ' Add --render to read it.',
};

type Placed = BlindSpot & { readonly node?: Node | undefined };

/** Changes to text whose meaning cannot be read, which must not pass for no change. */
export function blindSpotChanges(before: Version, after: Version): Change[] {
  const [old, now] = [before, after].map(
    (side) =>
      side.blindSpots ??
      blindSpotsOf(side.snapshot, side.folder, before.isSaved === true || after.isSaved === true),
  ) as [Placed[], Placed[]];
  const names = new Set(before.snapshot.clusters.map(({ name }) => name));
  const shared = new Set(after.snapshot.clusters.map(({ name }) => name).filter((name) => names.has(name)));
  const unmatched = (own: Placed[], other: Placed[], isLater: boolean, otherSide: Version): Change[] => {
    const byKey = groupBy(other, ({ key }) => key);
    return own.flatMap((spot) => {
      // An inventory without the list can vouch for nothing, but it is no reason to distrust every remote chart.
      if (otherSide.isSaved && !otherSide.blindSpots && spot.cause !== 'local') return [];
      const namesakes = byKey.get(spot.key) ?? [];
      const alike = namesakes.filter((each) => differing(spot, each).length === 0);
      const missed = spot.clusters.filter(
        (name) => shared.has(name) && !alike.some(({ clusters }) => clusters.includes(name)),
      );
      if (alike.length > 0 && missed.length === 0) return [];
      const earlier = namesakes.find(
        ({ clusters }) =>
          clusters.length === 0 || clusters.some((name) => missed.includes(name) || !shared.has(name)),
      );
      if (earlier ? !isLater : !spot.holdsObjects) return [];
      const event = earlier ? eventOf(spot, earlier) : isLater ? 'is new' : 'is gone';
      const change = unknownChange(spot.name, summaryOf(spot, event, isLater), spot.node);
      return { ...change, clusters: names.size > 1 ? missed : [] };
    });
  };
  return condensed(
    uniqueBy(
      [...unmatched(now, old, true, before), ...unmatched(old, now, false, after)],
      ({ summary, clusters }) => `${summary} ${clusters.join()}`,
    ),
  );
}

/** One changed helper or file may reach every template of a chart. */
function condensed(changes: readonly Change[]): Change[] {
  const causeOf = ({ summary, subject }: Change): string => summary.slice(subject.length);
  const alike = groupBy(
    changes,
    (change) =>
      `${change.clusters.join()} ${/ hangs on /.test(change.summary) ? causeOf(change) : change.summary}`,
  );
  return [...alike.values()].flatMap((group) => {
    const [first] = group;
    if (group.length <= MOST_ALIKE) return group;
    return { ...first, summary: `${first.summary} The same holds for ${group.length - 1} other templates.` };
  });
}

/** `hasConsulted` adds the objects that policies read, of which a saved inventory has no copy. */
export function blindSpotsOf(snapshot: Snapshot, folder: string, hasConsulted = true): Placed[] {
  const found = snapshot.deployments.flatMap(({ cluster, units }) =>
    [
      ...cluster.unread.filter(counts).map((unread) => ofUnread(unread, folder)),
      ...(hasConsulted ? consultedIn(cluster).flatMap(ofConsulted) : []),
      ...units.flatMap(({ unit, expansion }) =>
        expansion.hiddenInputs.map((input) => ({
          ...ofHiddenInput(input(), unit),
          awaits: expansion.renderAwaits,
        })),
      ),
    ].map((spot) => ({ spot, cluster: cluster.name })),
  );
  const ofClusters = [...groupBy(found, ({ spot }) => JSON.stringify([spot.key, spot.parts])).values()].map(
    (alike) => ({
      ...alike[0].spot,
      clusters: unique(alike.map(({ cluster }) => cluster)),
    }),
  );
  return [
    ...ofClusters,
    ...[...snapshot.files.values()].flatMap((file) => [
      ...ofOtherTemplate(file, folder),
      ...ofOtherInstaller(file, folder),
    ]),
  ];
}

/** What a chart's templates print is covered by its hidden inputs, which name the part that changed. */
function counts({ cause, holdsNoPolicy, at }: Unread): boolean {
  if (cause !== 'template') return holdsNoPolicy !== true;
  return !(at instanceof Node) && ENGINES.some(({ mentions }) => at.file.text.search(mentions) >= 0);
}

function ofUnread(unread: Unread, folder: string): Omit<Placed, 'clusters'> {
  const { at, cause, reason, digest, unit, remote, namespace } = unread;
  const isFile = !(at instanceof Node);
  const name = isFile && unread.name.length > 0 ? relativePath(folder, at.file.path) : unread.name;
  const what = remote ? `${remote.kind} ${remote.kind === 'helm' ? remote.chart : ''}` : name;
  const owner =
    unit && unit.source !== 'kustomize' && !isFile && !name.includes(unit.title) ? ` of ${unit.title}` : '';
  return {
    key: sha256(`${keyOf(unit)} ${what}`),
    name: name + owner,
    cause,
    awaits: unread.awaits,
    reason,
    parts: { '': sha256(`${digest} ${display(namespace ?? '')}`) },
    holdsObjects: true,
    node: isFile ? undefined : at,
  };
}

function ofConsulted({ object, effect }: Consulted): Omit<Placed, 'clusters'>[] {
  if (effect === undefined) return [];
  const { node } = object;
  const name = describeResource(object);
  const parts = { '': sha256(contentOf(concealedValueOf(node))) };
  return [{ key: sha256(name), name, cause: 'outside', reason: effect, parts, holdsObjects: true, node }];
}

function ofHiddenInput(
  { at, name, parts, printsObjects }: HiddenInput,
  unit: Unit,
): Omit<Placed, 'clusters'> {
  return {
    key: sha256(`${keyOf(unit)} ${name}`),
    name,
    cause: 'template',
    reason: 'is not rendered',
    parts: Object.fromEntries(parts),
    holdsObjects: printsObjects,
    node: at,
  };
}

/** A Jinja or Go template outside any chart, which no program here can render. */
function ofOtherTemplate({ source, chart, roots, docs: [doc] }: WorkspaceFile, folder: string): Placed[] {
  if (chart || source.stored || !doc || !roots.some(steersPolicy)) return [];
  const controls =
    doc.origin === 'written' && !/\{[{%]/.test(source.text) ? [] : (source.text.match(CONTROL) ?? []);
  const name = relativePath(folder, source.path);
  const digest = sha256(
    controls
      .map((action) => action.replace(/[\s-]+/g, ' '))
      .sort()
      .join(),
  );
  const isTemplate = roots.some((root) => root.doc.origin === 'template' && steersPolicy(root));
  // A plain file is recorded too, so that a branch which is put around it later counts as a change.
  const reason = isTemplate ? 'is a template' : 'has no template branches';
  const parts = { 'its branches': isTemplate ? digest : sha256('') };
  return [
    {
      key: sha256(name),
      name,
      cause: 'outside',
      reason,
      parts,
      holdsObjects: false,
      clusters: [],
      node: Node.root(doc),
    },
  ];
}

/** The file of Helmfile or Fleet, whose charts are not followed. */
function ofOtherInstaller({ source }: WorkspaceFile, folder: string): Placed[] {
  if (source.stored || !/(^|\/)(helmfile|fleet|helmfile\.d\/[^/]+)\.ya?ml$/.test(source.path)) return [];
  const name = relativePath(folder, source.path);
  const parts = {
    '': sha256(
      source.text
        .replace(/^\s*#.*$/gm, '')
        .replace(/\s*\n/g, '\n')
        .trim(),
    ),
  };
  const reason = 'installs objects that Carveout does not read';
  return [{ key: sha256(name), name, cause: 'outside', reason, parts, holdsObjects: true, clusters: [] }];
}

function keyOf(unit: Unit | undefined): string {
  return lineageOf(unit)
    .filter(({ source }) => source !== 'kustomize')
    .slice(0, 1)
    .map(({ title }) => title)
    .join();
}

/** A value or named template that only one side reads comes with a changed action, which the comparison sees. */
function differing(a: BlindSpot, b: BlindSpot): string[] {
  return unique([...Object.keys(a.parts), ...Object.keys(b.parts)]).filter((part) => {
    const isOnBoth = part in a.parts && part in b.parts;
    return a.parts[part] !== b.parts[part] && (isOnBoth || !/^(\.|the named template )/.test(part));
  });
}

function eventOf(spot: BlindSpot, earlier: BlindSpot): string {
  const parts = differing(spot, earlier).filter((part) => part !== '');
  if (parts.length > 0) return `hangs on ${listOf(parts, 'and', 3)}, which changed`;
  if (spot.name !== earlier.name)
    return `takes the place of ${earlier.name.replace(/ of (?:release|[A-Z]\w+) [^ ]+( \(.*\))?$/, '')}`;
  return spot.cause === 'remote' ? 'has other values or another address' : 'changed';
}

function summaryOf({ name, cause, awaits, reason }: BlindSpot, event: string, isLater: boolean): string {
  const subject = /^(chart|the) /.test(name) ? name.charAt(0).toUpperCase() + name.slice(1) : name;
  if (cause === 'local' && event === 'is new') return `${subject} ${reason}.`;
  const advice =
    awaits === 'remote' ? ' Run carveout pull, which fetches what it lacks.' : ADVICE[awaits ?? cause];
  return `${subject} ${event}, and ${isLater ? '' : 'on the earlier side '}it ${reason}.${advice}`;
}
