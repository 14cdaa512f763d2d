import { env, window, workspace } from 'vscode';
import type { Question } from '../../server/src/lsp/protocol';
import type { Server } from './server';

const TITLE = 'Exception from a denial';
const ANOTHER = 'Another…';

/** Reads a denial from the clipboard, asks for what it lacks, and opens the exception unsaved. */
export async function suggestFromClipboard(server: Server): Promise<void> {
  const message = await env.clipboard.readText();
  if (!message.trim()) return tell('Copy the denial first, as kubectl, Helm or Argo CD printed it.');
  const uri = window.activeTextEditor?.document.uri.toString();
  await server.start();
  const answers: Record<string, string> = {};
  for (;;) {
    const reply = await server.ask('carveout/fromDenial', { uri, message, answers });
    if (!reply) return tell('The Carveout server did not answer. Its output channel says why.');
    if ('problem' in reply) return tell(reply.problem);
    if ('yaml' in reply) {
      await window.showTextDocument(
        await workspace.openTextDocument({ language: 'yaml', content: reply.yaml }),
      );
      return;
    }
    for (const question of reply.questions) {
      const answer = (await ask(question))?.trim();
      if (!answer) return;
      answers[question.key] = answer;
    }
  }
}

async function ask({ text, placeholder, choices = [] }: Question): Promise<string | undefined> {
  const options = { title: TITLE, ignoreFocusOut: true };
  const chosen =
    choices.length > 0
      ? await window.showQuickPick([...choices, ANOTHER], { ...options, placeHolder: text })
      : ANOTHER;
  return chosen === ANOTHER
    ? window.showInputBox({ ...options, prompt: withoutLinks(text), placeHolder: placeholder })
    : chosen;
}

function tell(text: string): void {
  void window.showWarningMessage(withoutLinks(text));
}

/** Notifications and prompts turn `[text](command:…)` into a link, and these quote the clipboard. */
function withoutLinks(text: string): string {
  return text.replaceAll('](', '] (');
}
