import type { WorkDoneProgressServerReporter } from 'vscode-languageserver';
import type { Session } from './session';

/** Work that ends sooner is not worth a flicker. */
const SHOW_AFTER_MS = 300;

/** Runs long work with a progress report, from which the user can abort it. */
export async function withProgress(
  { connection }: Session,
  title: string,
  controller: AbortController,
  work: (report: (message: string) => void) => Promise<void>,
): Promise<void> {
  let reporter: WorkDoneProgressServerReporter | undefined;
  let ended = false;
  const show = async (): Promise<void> => {
    const created = await connection.window.createWorkDoneProgress().catch(() => undefined);
    if (ended) return;
    reporter = created;
    reporter?.begin(title, undefined, undefined, true);
    reporter?.token.onCancellationRequested(() => controller.abort());
  };
  const timer = setTimeout(() => void show(), SHOW_AFTER_MS);
  try {
    await work((message) => reporter?.report(message));
  } finally {
    ended = true;
    clearTimeout(timer);
    reporter?.done();
  }
}
