import type { Node } from '../../model/node';
import { baseName, folderOf, isInside, resolvePath } from '../../model/paths';
import { childrenOf } from '../../text/edit/place';
import { matchesGlob } from '../glob';

const TEST_GROUP = /^(cli|chainsaw)\.kyverno\.io\//;
const TEST_FOLDER = /(^|\/)\.?(\w+[-_])?(tests?|testdata|e2e|fixtures|chainsaw|conformance)([-_]\w+)?\//i;

/** A file that a `kyverno test` or a Chainsaw test names. */
interface Fixture {
  readonly path: string;
  /** A test also names the real policies and exceptions that it tries, which lie beside it or above. */
  readonly mayBeReal: boolean;
}

export function isTest(root: Node): boolean {
  const isOld = /^kyverno-test\.ya?ml$/.test(baseName(root.file.path)) && root.at('results').isSet;
  return isOld || TEST_GROUP.test(root.at('apiVersion').string ?? '');
}

/**
 * Whether a file lies in a folder that holds nothing but tests: one that Kyverno's policy library keeps beside each
 * policy, or a Chainsaw suite below a folder of tests.
 */
export function isInToolFolder(path: string, top: string): boolean {
  return /\/(\.(chainsaw|kyverno)-test[^/]*|(tests?|e2e)(\/[^/]+)?\/chainsaw)\//.test(below(top, path));
}

/** Whether a file lies in a folder of tests by its name alone. A folder `test` may well be an environment. */
export function isSurelyInTests(path: string, top: string): boolean {
  return /\/(tests|testdata|e2e|fixtures)\//.test(below(top, path));
}

function below(top: string, path: string): string {
  return isInside(top, path) ? path.slice(top.length) : path;
}

/** `paths` are the files of the workspace below a folder. `top` is where the names of folders start to count. */
export function fixturesOf(test: Node, paths: (folder: string) => readonly string[], top: string): Fixture[] {
  const folder = folderOf(test.file.path);
  const isInTestFolder = (path: string): boolean => TEST_FOLDER.test(below(top, path));
  return namesIn(test)
    .map((name) => resolvePath(folder, name))
    .flatMap((path) =>
      path.includes('*') ? paths(folder).filter((each) => matchesGlob(each, path)) : [path],
    )
    .filter((path) => isInside(folder, path) || isInTestFolder(path))
    .map((path) => ({ path, mayBeReal: !isInTestFolder(path) }));
}

/** Tests name files in fields and in scripts. */
function namesIn(node: Node): string[] {
  return node.string?.match(/[\w*./-]+\.(?:ya?ml|json)\b/g) ?? childrenOf(node).flatMap(namesIn);
}
