// Runs one short editing session, so that the language server starts from compiled code even the first time.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from 'vscode-jsonrpc/node';

const TEXT = `apiVersion: kyverno.io/v2
kind: PolicyException
metadata: { name: web, namespace: exceptions }
spec:
  exceptions: [{ policyName: psa, ruleNames: [baseline] }]
  match:
    any:
      - resources: { kinds: [Deployment, Pod], namespaces: [shop], names: [web, web-*] }
  podSecurity:
    - controlName: Capability
`;

export async function warmServer() {
  const server = spawn(process.execPath, ['dist/carveout.js', 'lsp', '--stdio'], { timeout: 20_000 });
  const ended = once(server, 'close');
  const connection = createMessageConnection(
    new StreamMessageReader(server.stdout),
    new StreamMessageWriter(server.stdin),
  );
  const published = new Promise((resolve) =>
    connection.onNotification('textDocument/publishDiagnostics', resolve),
  );
  const textDocument = { uri: 'untitled:warm', languageId: 'yaml', version: 1, text: TEXT };
  const edit = async () => {
    await connection.sendRequest('initialize', { capabilities: {} });
    await connection.sendNotification('initialized', {});
    await connection.sendNotification('textDocument/didOpen', { textDocument });
    await published;
    for (const request of ['completion', 'hover', 'codeLens']) {
      await connection.sendRequest(`textDocument/${request}`, {
        textDocument,
        position: { line: 9, character: 20 },
      });
    }
    await connection.sendRequest('shutdown');
    await connection.sendNotification('exit');
    await ended;
  };
  connection.listen();
  await Promise.race([edit(), ended]);
  connection.dispose();
}
