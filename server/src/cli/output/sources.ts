import type { ClusterSources, SourceEntry } from '../../analysis/sources';
import { describeUnread, type Unread } from '../../model/unit';
import { count } from '../../model/wording';
import { Places } from './places';
import { plain, styled } from './terminal';
import { unreadAsJson } from './unread';

const REMEDIES: Readonly<Record<Unread['cause'], string>> = {
  local: '',
  outside: '',
  remote: ' (carveout pull)',
  template: ' (--render)',
};
/** Of the files that are not deployed, the text names this many. JSON has all. */
const MOST_LISTED = 20;

type LeftOut = readonly { readonly path: string; readonly reason: string }[];

interface Branch {
  readonly line: string;
  readonly children: readonly Branch[];
}

export function sourcesAsText(clusters: readonly ClusterSources[], leftOut: LeftOut): string[] {
  const places = new Places();
  const gap = (unread: Unread): Branch => ({
    line: styled(
      unread.cause === 'local' ? 'red' : 'yellow',
      `not read: ${describeUnread(unread)}${REMEDIES[unread.awaits ?? unread.cause]}`,
    ),
    children: [],
  });
  const branch = ({
    title,
    at,
    state,
    namespace,
    builds,
    objects,
    unread,
    children,
    source,
  }: SourceEntry): Branch => {
    const amount =
      objects > 0 ? [`${count(objects, 'object')}${state === 'rendered' ? ' rendered' : ''}`] : [];
    const facts = [
      ...builds.filter((each) => !title.startsWith(each)),
      ...amount,
      ...(namespace !== undefined && objects > 0 ? [`into ${namespace}`] : []),
    ];
    const place = source === 'kustomize' ? '' : `  ${styled('dim', places.describe(at))}`;
    return {
      line: `${styled('bold', title)}${facts.length > 0 ? `  ${plain(facts.join(', '))}` : ''}${place}`,
      children: [...unread.map(gap), ...children.map(branch)],
    };
  };
  const trees = clusters.map(({ name, units, looseFiles, unread }) => ({
    line: styled('blue', `cluster ${name}`),
    children: [
      ...units.map(branch),
      ...(looseFiles.length > 0
        ? [
            {
              line: `${count(looseFiles.length, 'file')} applied directly`,
              children: [],
            },
          ]
        : []),
      ...unread.map((each) => gap({ ...each, name: places.fileOf(each.at.file) })),
    ],
  }));
  const rest = leftOut
    .slice(0, MOST_LISTED)
    .map(({ path, reason }) => `${places.fileOf({ path, text: '' })}: ${reason}`);
  if (leftOut.length > MOST_LISTED) rest.push(`and ${leftOut.length - MOST_LISTED} more (--format json)`);
  const undeployed = {
    line: styled('blue', 'not deployed'),
    children: rest.map((line) => ({ line: plain(line), children: [] })),
  };
  return [...trees, undeployed]
    .filter(({ children }) => children.length > 0)
    .flatMap(({ line, children }, index) => [...(index > 0 ? [''] : []), line, ...drawn(children, '')]);
}

function drawn(branches: readonly Branch[], indent: string): string[] {
  return branches.flatMap(({ line, children }, index) => {
    const isLast = index === branches.length - 1;
    return [
      `${indent}${isLast ? '└─' : '├─'} ${line}`,
      ...drawn(children, `${indent}${isLast ? '   ' : '│  '}`),
    ];
  });
}

export function sourcesAsJson(clusters: readonly ClusterSources[], leftOut: LeftOut): object {
  const places = new Places();
  const fileOf = (path: string): string => places.fileOf({ path, text: '' });
  const unitAsJson = ({ title, at, namespace, unread, children, ...rest }: SourceEntry): object => ({
    name: title,
    ...places.lineOf(at),
    namespace: namespace ?? null,
    ...rest,
    unread: unreadAsJson(unread),
    units: children.map(unitAsJson),
  });
  return {
    version: 1,
    clusters: clusters.map(({ name, units, looseFiles }) => ({
      name,
      units: units.map(unitAsJson),
      files: looseFiles.map(fileOf),
    })),
    notDeployed: leftOut.map(({ path, reason }) => ({ file: fileOf(path), reason })),
  };
}
