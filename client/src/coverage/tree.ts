import {
  commands,
  Disposable,
  EventEmitter,
  ThemeColor,
  ThemeIcon,
  TreeItem,
  TreeItemCollapsibleState,
  window,
  type TreeDataProvider,
} from 'vscode';
import { SHOW_COVERAGE, type Place, type TreeEntry } from '../../../server/src/lsp/protocol';
import { reveal } from '../places';
import type { Server } from '../server';
import { STATES } from './states';

const OPEN_ENTRY = 'carveout.openTreeEntry';

/** Every way around policy, with its workloads and their containers, in the side bar. */
export class CoverageTree implements TreeDataProvider<TreeEntry>, Disposable {
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly subscriptions: Disposable;

  constructor(private readonly server: Server) {
    this.subscriptions = Disposable.from(
      window.createTreeView('carveout.exceptions', { treeDataProvider: this, showCollapseAll: true }),
      commands.registerCommand(OPEN_ENTRY, open),
      server.onSettled(({ exceptions }) => {
        void commands.executeCommand('setContext', 'carveout.hasExceptions', exceptions > 0);
        this.changed.fire();
      }),
    );
  }

  async getChildren(entry?: TreeEntry): Promise<TreeEntry[]> {
    const children = entry?.children ?? (await this.server.ask('carveout/tree', { exception: entry?.place }));
    return [...(children ?? [])];
  }

  getTreeItem({ label, description, tooltip, state, place, children, withoutCoverage }: TreeEntry): TreeItem {
    const { Collapsed, None } = TreeItemCollapsibleState;
    const item = new TreeItem(label, children?.length === 0 ? None : Collapsed);
    item.description = description;
    item.tooltip = tooltip;
    item.iconPath = new ThemeIcon(STATES[state].icon, new ThemeColor(STATES[state].color));
    item.command = place && { title: 'Open', command: OPEN_ENTRY, arguments: [place, withoutCoverage] };
    return item;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

async function open(place: Place, withoutCoverage = false): Promise<void> {
  await reveal(place);
  if (!withoutCoverage) await commands.executeCommand(SHOW_COVERAGE, place);
}
