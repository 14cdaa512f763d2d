import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export async function timed(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function medianOf(times: number, measure: (round: number) => Promise<number>) {
  const values: number[] = [];
  for (let round = 0; round < times; round++) values.push(await measure(round));
  return median(values);
}

/** Runs a whole process, which must print what shows that it did the work. */
export function timeProcess(command: string[], cwd: string, proof: RegExp) {
  return timed(() => {
    const env = { PATH: process.env.PATH, HOME: cwd };
    const { stdout, stderr } = spawnSync(command[0], command.slice(1), {
      cwd,
      env,
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
    });
    if (!proof.test(stdout + stderr))
      throw new Error(`${command.join(' ')} did not print ${proof}: ${stderr}`);
  });
}

/** Milliseconds of CPU that a process has used, on all its threads. Linux only, like the next. */
export function cpuOf(pid: number) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

/** Resident megabytes, now or at the peak. */
export function memoryOf(pid: number, field: 'VmRSS' | 'VmHWM' = 'VmRSS') {
  return (
    Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024
  );
}
