// Starts the bundle from V8's compiled code of an earlier run, which saves a third of a short command's time.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** Set by the build. V8 itself tells sources apart only by their length. */
declare const BUNDLE_HASH: string;

/** By then a language server has run the code that it starts with. */
const WARM_AFTER_MS = 3000;

const filename = join(__dirname, 'core.js');
const command = /^[a-z]{1,12}$/.exec(process.argv[2] ?? '')?.[0] ?? 'none';
const cacheFolder = join(__dirname, 'cache');
const cacheFile = join(cacheFolder, [BUNDLE_HASH, process.versions.v8, process.arch, command].join('-'));

function readCache(): Buffer | undefined {
  try {
    return readFileSync(cacheFile);
  } catch {
    return undefined;
  }
}

function writeCache(): void {
  process.off('exit', writeCacheAfterWork);
  try {
    mkdirSync(cacheFolder, { recursive: true });
    writeFileSync(`${cacheFile}.${process.pid}`, script.createCachedData());
    renameSync(`${cacheFile}.${process.pid}`, cacheFile);
  } catch {
    // A read-only installation just compiles each time.
  }
}

/** Help and misuse run too little to be worth keeping. */
function writeCacheAfterWork(exitCode: number): void {
  if (exitCode !== 2 && command !== 'none' && !process.argv.includes('--help')) writeCache();
}

// Inlined code does not repay its compilation, which takes memory and a second core from the work.
process.getBuiltinModule?.('node:v8').setFlagsFromString('--no-turbo-inlining');

// The build leaves only ASCII, which this reads without decoding.
const source = readFileSync(filename, 'latin1');
const cachedData = readCache();
const script = new Script(source, { filename, cachedData });
if (!cachedData || script.cachedDataRejected) {
  process.once('exit', writeCacheAfterWork);
  setTimeout(writeCache, WARM_AFTER_MS).unref();
}
const run = script.runInThisContext() as (load: NodeJS.Require, folder: string, file: string) => void;
run(require, __dirname, filename);
