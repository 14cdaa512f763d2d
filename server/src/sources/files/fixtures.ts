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

/** The folders that Kyverno's policy library keeps beside each policy hold nothing but its tests. */
export function isInToolFolder(path: string, top: string): boolean {
  return /\/\.(chainsaw|kyverno)-test[^/]*\//.test(below(top, path));
}

/** For a file of a Chainsaw suite, the folder of tests that holds the suite. */
export function testsAround(path: string, top: string): string | undefined {
  const rest = /(?<=\/(?:tests?|e2e))(\/[^/]+)?\/chainsaw\/.*/.exec(below(top, path))?.[0];
  return rest === undefined ? undefined : path.slice(0, -rest.length);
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
  // A `.kyverno-test` and a `.chainsaw-test` may share the folder `resources` beside them.
  const isShared = (path: string): boolean =>
    isInToolFolder(test.file.path, top) && isInside(`${folderOf(folder)}/resources`, path);
  return namesIn(test)
    .map((name) => resolvePath(folder, name))
    .flatMap((path) =>
      path.includes('*') ? paths(folder).filter((each) => matchesGlob(each, path)) : [path],
    )
    .filter((path) => isInside(folder, path) || isInTestFolder(path) || isShared(path))
    .map((path) => ({ path, mayBeReal: !isInTestFolder(path) }));
}

/** Tests name files in fields and in scripts. */
function namesIn(node: Node): string[] {
  return node.string?.match(/[\w*./-]+\.(?:ya?ml|json)\b/g) ?? childrenOf(node).flatMap(namesIn);
}
