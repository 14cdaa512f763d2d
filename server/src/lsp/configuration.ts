import { DidChangeConfigurationNotification } from 'vscode-languageserver';
import { SETTINGS_SECTION } from './protocol';
import type { Session } from './session';
import { readSettings } from './settings';

/** Gives each folder its settings, whether the client answers questions, sends them unasked, or has none. */
export class Configuration {
  private pushed: unknown;

  constructor(
    private readonly session: Session,
    onChange: () => void,
  ) {
    session.connection.onDidChangeConfiguration(({ settings }) => {
      this.pushed = (settings as Record<string, unknown> | null)?.[SETTINGS_SECTION];
      void this.load().then(onChange);
    });
  }

  subscribe(): void {
    const { connection, capabilities } = this.session;
    if (!capabilities.workspace?.didChangeConfiguration?.dynamicRegistration) return;
    connection.client
      .register(DidChangeConfigurationNotification.type, { section: SETTINGS_SECTION })
      .catch(() => undefined);
  }

  async load(): Promise<void> {
    const { connection, capabilities, workspace } = this.session;
    const { folders } = workspace;
    const items = folders.map((folder) => ({
      section: SETTINGS_SECTION,
      scopeUri: folder === workspace.loose ? undefined : workspace.uriOf(folder.root),
    }));
    const answers: unknown[] | null = capabilities.workspace?.configuration
      ? await connection.workspace.getConfiguration(items).catch(() => null)
      : null;
    folders.forEach((folder, index) => folder.configure(readSettings(answers?.[index] ?? this.pushed)));
  }
}
