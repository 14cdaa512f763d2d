import { setImmediate as nextTurn } from 'node:timers/promises';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs `cleanUp` if the process is stopped before the returned function is called. Later calls clean up first. */
export function onInterrupt(cleanUp: () => void): () => void {
  const release = (): void => {
    for (const signal of SIGNALS) process.off(signal, stop);
    process.off('exit', cleanUp);
  };
  const stop = (signal: NodeJS.Signals): void => {
    release();
    cleanUp();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.prependListener(signal, stop);
  process.prependListener('exit', cleanUp);
  return release;
}

/** Ctrl-C waits for the synchronous work that follows the call, and takes effect before the promise is kept. */
export async function holdInterrupts(): Promise<void> {
  const release = process.listenerCount('SIGINT') === 0 ? onInterrupt(() => undefined) : undefined;
  // Only the second turn is sure to have looked for signals.
  await nextTurn();
  await nextTurn();
  release?.();
}
