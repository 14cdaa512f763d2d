import { startServer } from '../lsp/server';
import { runCommandLine } from './program';

const [command, ...flags] = process.argv.slice(2);

// An editor waits for the server, so its usual call skips loading the parser of the command line.
if (command === 'lsp' && flags.every((flag) => /^--(stdio$|clientProcessId=)/.test(flag))) startServer();
else void runCommandLine();
