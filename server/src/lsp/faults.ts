import type { Connection } from 'vscode-languageserver';

export function logFault(connection: Connection, error: unknown): void {
  connection.console.error(error instanceof Error ? (error.stack ?? error.message) : String(error));
}

/** A fault in one feature is logged and answered with nothing, so that the rest keep working. */
export function guarded<T>(connection: Connection, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    logFault(connection, error);
    return undefined;
  }
}
