import type { Node } from './node';
import { display, type Text } from './unknown';

export interface GroupVersionKind {
  /** Empty for the core group. */
  readonly group: string;
  readonly version: string;
  readonly kind: string;
}

/** Any Kubernetes object. */
export interface Resource extends GroupVersionKind {
  readonly node: Node;
  /** `metadata.name`, else `generateName`, else empty. */
  readonly name: Text;
  readonly namespace: Text | undefined;
}

export function parseApiVersion(apiVersion: string): Omit<GroupVersionKind, 'kind'> {
  const slash = apiVersion.indexOf('/');
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

export function apiVersionOf({ group, version }: GroupVersionKind): string {
  return group ? `${group}/${version}` : version;
}

export function readResources(root: Node): Resource[] {
  const apiVersion = root.at('apiVersion').string;
  const kind = root.at('kind').string;
  if (!apiVersion || !kind) return [];
  const metadata = root.at('metadata');
  const namespace = metadata.at('namespace').text;
  return [
    {
      ...parseApiVersion(apiVersion),
      kind,
      node: root,
      name: metadata.at('name').text ?? metadata.at('generateName').text ?? '',
      namespace: namespace === '' ? undefined : namespace,
    },
  ];
}

/** The object at `root`, if it is of one of these kinds. */
export function resourceAt(root: Node, group: string, ...kinds: readonly string[]): Resource | undefined {
  const resource = root.read(readResources)[0];
  return resource?.group === group && kinds.includes(resource.kind) ? resource : undefined;
}

/** `shop/cart`, or `cart` where there is no namespace. */
export function qualifiedName({ namespace, name }: { namespace?: Text | null; name: Text }): string {
  const place = display(namespace ?? '');
  return place ? `${place}/${display(name)}` : display(name);
}

/** `Deployment shop/cart` */
export function describeResource(resource: Pick<Resource, 'kind' | 'name' | 'namespace'>): string {
  return `${resource.kind} ${qualifiedName(resource)}`;
}
