import { InvalidArgumentError, type Command } from 'commander';
import { inventoryOf } from '../../analysis/inventory';
import { savedText } from '../../analysis/inventory/saved';
import { writeAtomically } from '../../host/write';
import {
  ALL_CAPABILITIES,
  capabilitiesNamedBy,
  type Capability,
} from '../../kubernetes/pod-security/capabilities';
import { count, listOf } from '../../model/wording';
import type { Snapshot } from '../../workspace/snapshot';
import { compareText } from '../../workspace/stored';
import { loadAsDeployed, loadWorkspace, requireValidConfig } from '../load';
import { formatOption, withPaths, type WorkspaceOptions } from '../options';
import { inventoryAsHtml } from '../output/inventory/page';
import { isAssumed, rowsOf, type Row } from '../output/inventory/rows';
import { inventoryAsCsv, inventoryAsMarkdown } from '../output/inventory/tables';
import { inventoryAsText } from '../output/inventory/text';
import { endProgress, note, print, printJson, progress } from '../output/terminal';
import { noteUnread, unreadAsJson } from '../output/unread';
import { refuseToReplace } from '../replace';

interface InventoryOptions extends WorkspaceOptions {
  readonly format: 'text' | 'json' | 'markdown' | 'csv' | 'html';
  readonly defaults?: boolean;
  readonly capability?: readonly Capability[];
  readonly save?: string;
}

export function addInventory(program: Command): void {
  withPaths(program.command('inventory').description('list every way around policy'))
    .addOption(formatOption('text', 'json', 'markdown', 'csv', 'html'))
    .option('--defaults', "list the engines' own defaults too, in text and CSV")
    .option(
      '--capability <name>',
      'list only what allows this, such as host-path or root (repeatable)',
      addCapability,
    )
    .option('--save <file>', 'also write a file to commit, which diff compares with')
    .action(inventory);
}

/** The name of a field or of a policy will do too: `hostPath`, `disallow-host-path`. */
function addCapability(name: string, chosen: readonly Capability[] = []): Capability[] {
  const exact = ALL_CAPABILITIES.find((id) => id === name);
  const meant = exact ? [exact] : capabilitiesNamedBy(name);
  if (meant.length === 0) throw new InvalidArgumentError(`Choose ${listOf(ALL_CAPABILITIES, 'or')}.`);
  return [...chosen, ...meant];
}

async function inventory(paths: readonly string[], options: InventoryOptions): Promise<void> {
  // A saved inventory must hold what `diff` reads of the same paths.
  const { snapshot } = await (options.save === undefined ? loadAsDeployed : loadWorkspace)(paths, options);
  requireValidConfig(snapshot);
  progress('Listing');
  const rows = rowsOf(inventoryOf(snapshot));
  endProgress();
  const own = rows.filter((row) => !row.default);
  if (options.save !== undefined) {
    refuseToReplace(options.save, 'inventory');
    const files = snapshot.filesOnly();
    const saved = files === snapshot ? own : rowsOf(inventoryOf(files)).filter((row) => !row.default);
    writeAtomically(options.save, savedText(files, lastingParts(saved)));
    note(`Saved ${count(saved.length, 'entry', 'entries')} to ${options.save}.`);
  }
  const wanted = options.capability;
  const shown = wanted
    ? rows.filter(({ capabilities }) => capabilities.some((id) => wanted.includes(id)))
    : rows;
  printRows(shown, options, snapshot);
  if (wanted && shown.every((row) => row.default))
    note(`Nothing in these files allows ${listOf(wanted, 'or')}.`);
  else if (own.length === 0)
    note('Nothing to list: found no exception, exemption or other way around policy.');
  noteUnread(snapshot.unread);
}

function printRows(
  rows: readonly Row[],
  { format, defaults = false }: InventoryOptions,
  { options: { today }, unread }: Snapshot,
): void {
  const stated = rows.filter((row) => !isAssumed(row));
  if (format === 'json')
    printJson({
      version: 1,
      entries: stated,
      assumedDefaults: rows.filter(isAssumed),
      unread: unreadAsJson(unread),
    });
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
