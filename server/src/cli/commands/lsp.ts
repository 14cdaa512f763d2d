import { Option, type Command } from 'commander';
import { startServer } from '../../lsp/server';

export function addLsp(program: Command): void {
  program
    .command('lsp')
    .description('run the language server')
    .option('--stdio', 'speak over standard input and output (the only transport)')
    .addOption(new Option('--clientProcessId <id>', 'some editors add this').hideHelp())
    .action(startServer);
}
