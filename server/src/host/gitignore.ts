import ignore, { type Ignore } from 'ignore';
import { existsSync } from 'node:fs';
import { foldersAbove, isInside, relativePath } from '../model/paths';
import { readSourceIfAny } from './files';

const NEVER_ENTERED = /\/(\.git|node_modules)(\/|$)/;

/** What `.gitignore` files leave out below one folder. The folder itself always counts: someone asked for it. */
export class IgnoreRules {
  private readonly byFolder = new Map<string, Ignore | undefined>();
  private readonly top: string;

  constructor(private readonly root: string) {
    const repository = foldersAbove(`${root}/`).find((folder) => existsSync(`${folder}/.git`));
    this.top = repository ?? root;
    if (this.top !== root && this.says(`${root}/`)) this.top = root;
  }

  /** A folder's path ends in a slash. */
  ignores(path: string): boolean {
    return NEVER_ENTERED.test(path.slice(this.root.length)) || this.says(path);
  }

  /** The nearest file that has a word on the path decides. */
  private says(path: string): boolean {
    for (const folder of foldersAbove(path.replace(/\/$/, ''))) {
      if (folder !== this.top && !isInside(this.top, folder)) break;
      const result = this.rulesOf(folder)?.test(relativePath(folder, path));
      if (result && (result.ignored || result.unignored)) return result.ignored;
    }
    return false;
  }

  private rulesOf(folder: string): Ignore | undefined {
    if (!this.byFolder.has(folder)) {
      const text = readSourceIfAny(`${folder}/.gitignore`)?.text;
      this.byFolder.set(
        folder,
        text ? ignore({ allowRelativePaths: true, ignoreCase: false }).add(text) : undefined,
      );
    }
    return this.byFolder.get(folder);
  }
}
