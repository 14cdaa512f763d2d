// Compares this build with another build of Carveout, taking turns, on the work that every release is measured on.
import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { measureEditing, measureEditIn, timeStart } from './editing';
import { emptyFolder, podsFolder, repository, writeFiles } from './inputs';
import { median, timeProcess } from './measure';
import { BIN, figure, scratch, serverOf } from './report';

type Figures = Record<string, number>;

const [other, ...chosen] = process.argv.slice(2);

/** The first round fills each build's code cache and is not counted. The builds swap places in every round. */
async function compare(rounds: number, measure: (bin: string) => Promise<Figures>) {
  const builds = [BIN, resolve(other)].map((bin) => ({ bin, results: [] as Figures[] }));
  for (const { bin } of builds) await measure(bin);
  for (let round = 0; round < rounds; round++)
    for (const { bin, results } of round % 2 ? builds.toReversed() : builds) results.push(await measure(bin));
  for (const work of Object.keys(builds[0].results[0])) {
    const [ours, theirs] = builds.map(({ results }) => median(results.map((figures) => figures[work])));
    const unit = /memory/i.test(work) ? 'MB' : 'ms';
    console.log(
      `| ${work} | ${figure(ours, unit)} | ${figure(theirs, unit)} | ${(ours / theirs).toFixed(2)} |`,
    );
  }
}

async function start() {
  const folder = emptyFolder(scratch);
  await compare(31, async (bin) => ({
    'Start to first diagnostics': await timeStart(serverOf(bin), folder),
  }));
}

async function editor() {
  const folder = emptyFolder(scratch);
  await compare(25, async (bin) => {
    const figures = await measureEditing(serverOf(bin), folder);
    return {
      'Edit to diagnostics, 40 lines': figures.edit,
      'CPU for one edit in 5,000 lines': figures.largeEditCpu,
      'Completion, 40 lines': figures.completion,
      'Completion, 5,000 lines': figures.largeCompletion,
      'Memory with both files open': figures.memory,
    };
  });
}

async function simulate() {
  for (const [amount, rounds, work] of [
    [1, 151, 'simulate, 1 pod'],
    [1000, 21, 'simulate, 1,000 pods'],
  ] as const) {
    const folder = podsFolder(scratch, amount);
    const proof = new RegExp(`${Math.ceil(amount / 2)} admitted`);
    await compare(rounds, async (bin) => ({
      [work]: await timeProcess([process.execPath, bin, 'simulate'], folder, proof),
    }));
  }
}

async function scale() {
  const folder = writeFiles(join(scratch, 'repository'), repository(1000));
  await compare(5, async (bin) => {
    const check = await timeProcess([process.execPath, bin, 'check'], folder, /^1000 \w+ in 6001 files/m);
    const { latency, memory } = await measureEditIn(serverOf(bin), folder);
    return {
      'check, 10,000 files': check,
      'An edit among 10,000 files': latency,
      "The server's peak memory, 10,000 files": memory,
    };
  });
}

async function main() {
  if (!other) throw new Error('Name the dist/carveout.js of the other build.');
  console.log('| Work | This build | The other | Ratio |\n| --- | --- | --- | --- |');
  for (const [name, part] of Object.entries({ start, editor, simulate, scale }))
    if (chosen.length === 0 || chosen.includes(name)) await part();
}

void main().finally(() => rmSync(scratch, { recursive: true, force: true }));
