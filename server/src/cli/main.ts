import { startServer } from '../lsp/server';
import { runCommandLine } from './program';

const [command, ...flags] = process.argv.slice(2);

// An editor waits for the server, so its usual call skips setting up the other commands.
if (command === 'lsp' && flags.every((flag) => /^--(stdio$|clientProcessId=)/.test(flag))) startServer();
else void runCommandLine();
