const [command, ...flags] = process.argv.slice(2);

// An editor waits for the server, so its usual call skips loading the other commands.
if (command === 'lsp' && flags.every((flag) => /^--(stdio$|clientProcessId=)/.test(flag))) {
  void import('../lsp/server').then(({ startServer }) => startServer());
} else {
  void import('./program').then(({ runCommandLine }) => runCommandLine());
}
