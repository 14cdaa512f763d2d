import type { Location } from './finding';
import type { Node } from './node';
import type { Remote } from './remote';
import type { Text } from './unknown';

/** One thing that is deployed as a whole: a Flux Kustomization, a Helm release, an Application, an overlay. */
export interface Unit {
  /** Reads like a path, and lies below its parent's. It is the same for as long as its names are. */
  readonly id: string;
  readonly source: 'kustomize' | 'helm' | 'flux' | 'argo' | 'zarf';
  /** `HelmRelease shop/web` */
  readonly title: string;
  /** What declares it. */
  readonly at: Node;
  readonly parent?: Unit | undefined;
  /** Set where it goes to another cluster than its parent, or is one of several flavours. */
  readonly cluster?: string | undefined;
  /** Where those of its objects go that name no namespace. */
  readonly namespace?: Text | undefined;
  /** Whose hooks and waves order its objects. Without one, they are sent together. */
  readonly installer?: 'helm' | 'argo' | undefined;
  /** The titles of the units that it waits for. */
  readonly after?: readonly string[] | undefined;
}

/** Something that is deployed, or should have been read, and was not. */
export interface Unread {
  /** `chart core 2.8.9` */
  readonly name: string;
  readonly at: Node | Location;
  /** A clause that reads well after the name and "which": `is not pulled`. */
  readonly reason: string;
  /**
   * `local`: it is here and could not be read, which fails `check`. `remote`: `pull` would fetch it.
   * `template`: `--render` would read it. `outside`: only a cluster or another tool has it.
   */
  readonly cause: 'local' | 'remote' | 'template' | 'outside';
  /** Set on a template where rendering was tried: the cause of what its chart still lacks. */
  readonly awaits?: 'remote' | 'outside' | undefined;
  /** Differs whenever what it deploys may differ. */
  readonly digest: string;
  readonly remote?: Remote | undefined;
  readonly namespace?: Text | undefined;
  readonly unit?: Unit | undefined;
  /** It may name any folder of this repository, so no overlay is known to be unused. */
  readonly mayBeHere?: boolean | undefined;
  /** It holds values for a release, and no objects of its own. */
  readonly isValues?: boolean | undefined;
  /** `helm.assumeNoPolicy` names it. */
  readonly holdsNoPolicy?: boolean | undefined;
}

/** A controller in the cluster applies it: Flux or Argo CD. */
export function isGitOps({ source }: Unit): boolean {
  return source === 'flux' || source === 'argo';
}

/** The unit and those that deploy it, innermost first. */
export function lineageOf(unit: Unit | undefined): Unit[] {
  return unit ? [unit, ...lineageOf(unit.parent)] : [];
}

/** `chart core 2.8.9, which is not pulled` */
export function describeUnread({ name, reason }: Unread): string {
  return `${name}, which ${reason}`;
}
