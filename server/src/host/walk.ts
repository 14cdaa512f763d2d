import { readdirSync, realpathSync, statSync, type Dirent } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import type { SourceFile } from '../model/document';
import { isInside } from '../model/paths';
import { readSource, unreadable, type UnreadableFile } from './files';
import { IgnoreRules } from './gitignore';

const MANIFEST = /\.(ya?ml|json)(\.(j2|jinja2?|gotmpl|tmpl|tpl))?$|\/Kustomization$/i;
const FILES_PER_BREATH = 100;

export interface WalkOptions {
  readonly signal?: AbortSignal;
  /** The walk goes on after it. */
  readonly onUnreadable?: (problem: UnreadableFile) => void;
}

/** Whether a walk reads a file of this name. What it holds is told by its content. */
export function isManifestName(path: string): boolean {
  return MANIFEST.test(path);
}

/** The manifests below a folder in the order of their names, without what `.gitignore` leaves out. */
export async function* walk(root: string, options: WalkOptions = {}): AsyncGenerator<SourceFile> {
  let count = 0;
  for (const path of manifestsIn(root, new IgnoreRules(root), options)) {
    if (++count % FILES_PER_BREATH === 0) await breathe();
    if (options.signal?.aborted) return;
    try {
      yield readSource(path);
    } catch (error) {
      options.onUnreadable?.(unreadable(path, error));
    }
  }
}

/** Links are followed last, and only to what has not been seen, so that no file counts twice and no loop runs. */
function* manifestsIn(root: string, rules: IgnoreRules, { onUnreadable }: WalkOptions): Generator<string> {
  const seen = new Set<string>();
  const links = [root];

  function* visit(
    path: string,
    real: string,
    type: Pick<Dirent, 'isFile' | 'isDirectory'>,
  ): Generator<string> {
    if (seen.has(real) || !(type.isDirectory() || (type.isFile() && isManifestName(path)))) return;
    if (path !== root && rules.ignores(type.isFile() ? path : `${path}/`)) return;
    seen.add(real);
    if (type.isFile()) yield path;
    for (const entry of type.isFile() ? [] : entriesOf(path)) {
      const inner = `${path.replace(/\/$/, '')}/${entry.name}`;
      if (entry.isSymbolicLink()) links.push(inner);
      else yield* visit(inner, `${real}/${entry.name}`, entry);
    }
  }

  function entriesOf(folder: string): Dirent[] {
    try {
      return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      onUnreadable?.(unreadable(folder, error));
      return [];
    }
  }

  for (const link of links) {
    try {
      const real = realpathSync(link).replaceAll('\\', '/');
      // A link to a folder above would pull in everything around the workspace.
      const [top = ''] = seen;
      if (!isInside(real, top)) yield* visit(link, real, statSync(real));
    } catch (error) {
      if (link === root || isManifestName(link)) onUnreadable?.(unreadable(link, error));
    }
  }
}
