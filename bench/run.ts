// Measures Carveout and each peer in one run, taking turns, and prints the ratios against their targets.
import { rmSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { havePrograms, REPOSITORY } from '../test/support/programs';
import type { Server } from './client';
import { growth, peers, typing } from './company';
import { measureEditIn, measureEditing, timeStart } from './editing';
import { emptyFolder, podsFolder, repository, writeFiles } from './inputs';
import { timeProcess } from './measure';
import { peerSchema } from './peer-schema';
import { atLeast, atMost, BIN, CARVEOUT, inTurns, row, scratch } from './report';
import { measureSnapshots } from './snapshot';
import { CLUSTER_PROGRAMS } from '../test/live/cluster';

async function editor() {
  const folder = emptyFolder(scratch);
  const schema = join(writeFiles(scratch, { 'schema.json': peerSchema() }), 'schema.json');
  const peer: Server = {
    args: [join(REPOSITORY, 'node_modules/yaml-language-server/bin/yaml-language-server'), '--stdio'],
    settings: {
      yaml: {
        schemas: { [schema]: '*.yaml' },
        schemaStore: { enable: false },
        kubernetesCRDStore: { enable: false },
        validate: true,
        completion: true,
      },
    },
  };
  row(
    'Start to first diagnostics',
    ...(await inTurns(
      7,
      () => timeStart(CARVEOUT, folder),
      () => timeStart(peer, folder),
    )),
    'ms',
    ...atLeast(3),
  );
  const [ours, theirs] = [await measureEditing(CARVEOUT, folder), await measureEditing(peer, folder)];
  row('Edit to diagnostics, 40 lines (the peer waits 200 ms)', ours.edit, theirs.edit, 'ms', ...atLeast(10));
  row('CPU for one edit in 5,000 lines', ours.largeEditCpu, theirs.largeEditCpu, 'ms', ...atLeast(5));
  row('Completion, 40 lines', ours.completion, theirs.completion, 'ms', ...atLeast(1));
  row('Completion, 5,000 lines', ours.largeCompletion, theirs.largeCompletion, 'ms', ...atLeast(1));
  row('Memory with both files open', ours.memory, theirs.memory, 'MB', ...atLeast(1));
}

async function simulate() {
  if (!havePrograms('the comparison with kyverno apply', 'kyverno')) return;
  for (const [amount, target] of [
    [1, 4],
    [1000, 2],
  ]) {
    const folder = podsFolder(scratch, amount);
    const covered = Math.ceil(amount / 2);
    const ours = () =>
      timeProcess([process.execPath, BIN, 'simulate'], folder, new RegExp(`${covered} admitted`));
    const theirs = () =>
      timeProcess(
        ['kyverno', 'apply', 'policy.yaml', '--resource', 'pods.yaml', '--exception', 'exception.yaml'],
        folder,
        new RegExp(`skip: ${covered}`),
      );
    row(
      `simulate, ${amount.toLocaleString('en')} ${amount === 1 ? 'pod' : 'pods'}`,
      ...(await inTurns(7, ours, theirs)),
      'ms',
      ...atLeast(target),
    );
  }
}

async function scale() {
  const [large, small] = [1000, 100].map((amount) =>
    writeFiles(join(scratch, `repository-${amount}`), repository(amount)),
  );
  const check = (folder: string) => () =>
    timeProcess([process.execPath, BIN, 'check'], folder, /00 warnings in/);
  const times = await inTurns(3, check(large), check(small));
  row('check, 10,000 files against a tenth', ...times, 'ms', ...atMost(12), times[0] / times[1]);
  const [inLarge, inSmall] = [await measureEditIn(CARVEOUT, large), await measureEditIn(CARVEOUT, small)];
  row(
    'An edit among 10,000 files against a tenth',
    inLarge.latency,
    inSmall.latency,
    'ms',
    ...atMost(2),
    inLarge.latency / inSmall.latency,
  );
  row("The server's peak memory, 10,000 files, against the limit", inLarge.memory, 400, 'MB', ...atLeast(1));
}

async function snapshot() {
  if (!havePrograms('the snapshot benchmark', ...CLUSTER_PROGRAMS)) return;
  const [small, large] = await measureSnapshots(scratch, [1000, 5000]);
  row(
    'snapshot and check, 5,000 Pods against a fifth',
    large.time,
    small.time,
    'ms',
    ...atMost(5),
    large.time / small.time,
  );
  row('Their peak memory, 5,000 Pods, against the limit', large.memory, 500, 'MB', ...atLeast(1));
}

async function main() {
  const parts = { editor, simulate, scale, snapshot, growth, peers, typing };
  const chosen = process.argv.slice(2);
  console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}\n`);
  console.log('| Work | Carveout | Peer | Ratio | Target | |\n| --- | --- | --- | --- | --- | --- |');
  for (const [name, part] of Object.entries(parts))
    if (chosen.length === 0 || chosen.includes(name)) await part();
}

void main().finally(() => rmSync(scratch, { recursive: true, force: true }));
