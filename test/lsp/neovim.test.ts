import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { KYVERNO, MISSPELT } from '../editor/fixtures';
import { makeFolder } from '../editor/folder';
import { havePrograms, REPOSITORY } from '../support/programs';

const SCRIPT = `
vim.cmd.edit('exception.yaml')
vim.lsp.start({ name = 'carveout', cmd = { arg[1], arg[2], 'lsp', '--stdio' }, root_dir = vim.fn.getcwd() })
local function errors() return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }) end
assert(vim.wait(300000, function() return #errors() > 0 end), 'no diagnostic')
local first = errors()[1]
vim.api.nvim_win_set_cursor(0, { first.lnum + 1, first.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find('podSecurity') ~= nil end })
assert(vim.wait(300000, function() return #errors() == 0 end), 'the fix did not clear it')
local params = { textDocument = vim.lsp.util.make_text_document_params() }
local lens = vim.lsp.buf_request_sync(0, 'textDocument/codeLens', params, 300000)[1].result[1]
io.write(first.code, '\\n', lens.command.title)
`;

describe.skipIf(!havePrograms('Neovim', 'nvim'))('Neovim', () => {
  it('gets a diagnostic, its fix and a lens from `carveout lsp --stdio`', () => {
    const cwd = makeFolder({ ...KYVERNO, 'exception.yaml': MISSPELT, 'test.lua': SCRIPT });
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    const args = [
      '--headless',
      '--clean',
      '-n',
      '-l',
      'test.lua',
      process.execPath,
      join(REPOSITORY, 'dist/carveout.js'),
    ];
    const output = execFileSync('nvim', args, {
      cwd,
      encoding: 'utf8',
      env: { ...process.env, XDG_STATE_HOME: cwd },
    });
    expect(output).toBe('schema-unknown-key\ncovers 1 of 3 containers in 1 workload');
  });
});
