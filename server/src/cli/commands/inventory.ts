import type { Command } from 'commander';
import { inventoryOf } from '../../analysis/inventory';
import { savedText } from '../../analysis/inventory/saved';
import { writeAtomically } from '../../host/write';
import { count } from '../../model/wording';
import { compareText } from '../../workspace/stored';
import { loadWorkspace, requireValidConfig } from '../load';
import { formatOption, withPaths, type WorkspaceOptions } from '../options';
import { inventoryAsHtml } from '../output/inventory/page';
import { isAssumed, rowsOf, type Row } from '../output/inventory/rows';
import { inventoryAsCsv, inventoryAsMarkdown } from '../output/inventory/tables';
import { inventoryAsText } from '../output/inventory/text';
import { endProgress, note, print, printJson, progress } from '../output/terminal';
import { noteUnread } from '../output/unread';
import { refuseToReplace } from '../replace';

interface InventoryOptions extends WorkspaceOptions {
  readonly format: 'text' | 'json' | 'markdown' | 'csv' | 'html';
  readonly defaults?: boolean;
  readonly save?: string;
}

export function addInventory(program: Command): void {
  withPaths(program.command('inventory').description('list every way around policy'))
    .addOption(formatOption('text', 'json', 'markdown', 'csv', 'html'))
    .option('--defaults', "list the engines' own defaults too, in text and CSV")
    .option('--save <file>', 'also write a file to commit, which diff compares with')
    .action(inventory);
}

async function inventory(paths: readonly string[], options: InventoryOptions): Promise<void> {
  const { snapshot } = await loadWorkspace(paths, options);
  requireValidConfig(snapshot);
  progress('Listing');
  const rows = rowsOf(inventoryOf(snapshot));
  endProgress();
  noteUnread(snapshot);
  const own = rows.filter((row) => !row.default);
  if (options.save !== undefined) {
    refuseToReplace(options.save, 'inventory');
    writeAtomically(options.save, savedText(snapshot, lastingParts(own)));
    note(`Saved ${count(own.length, 'entry', 'entries')} to ${options.save}.`);
  }
  printRows(rows, options, snapshot.options.today);
  if (own.length === 0) note('Nothing to list: found no exception, exemption or other way around policy.');
}

function printRows(
  rows: readonly Row[],
  { format, defaults = false }: InventoryOptions,
  today: string,
): void {
  const stated = rows.filter((row) => !isAssumed(row));
  if (format === 'json') printJson({ version: 1, entries: stated, assumedDefaults: rows.filter(isAssumed) });
  else if (format === 'csv') print(inventoryAsCsv(defaults ? rows : stated));
  else if (format === 'markdown') print(inventoryAsMarkdown(rows));
  else if (format === 'html') print([inventoryAsHtml(rows, today)]);
  else print(inventoryAsText(rows, defaults));
}

/** Without what changes when lines move, workloads come and go, or days pass. */
function lastingParts(rows: readonly Row[]): object[] {
  return rows
    .map(({ type, name, namespace, file, scope, waives, reason, owner, ticket, expires }) => ({
      type,
      name,
      namespace,
      file,
      scope,
      waives,
      reason,
      owner,
      ticket,
      expires,
    }))
    .sort((a, b) => compareText(JSON.stringify(a), JSON.stringify(b)));
}
