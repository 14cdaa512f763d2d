import { createConnection } from 'vscode-languageserver/node';

/** Serves the protocol on standard input and output until the client leaves. */
export function startServer(): void {
  const connection = createConnection(process.stdin, process.stdout);
  connection.onInitialize(() => ({ capabilities: {} }));
  connection.listen();
}
