import { describe, expect, it } from 'vitest';
import { pathOf, uriOf } from '../../server/src/lsp/uris';
import { Workspace } from '../../server/src/lsp/workspace';

describe('paths and URIs', () => {
  it.each([
    ['file:///repo/a%20b/%23c.yaml', '/repo/a b/#c.yaml'],
    ['file:///repo/', '/repo'],
    ['file:///', '/'],
    ['file://localhost/repo/a.yaml', '/repo/a.yaml'],
    ['file:///c%3A/Repo/a.yaml', 'C:/Repo/a.yaml'],
    ['file:///C:/Repo/a.yaml', 'C:/Repo/a.yaml'],
    ['file:///c:/', 'C:/'],
    ['file://server/share/a.yaml', '//server/share/a.yaml'],
    ['untitled:Untitled-1', '<untitled:Untitled-1>'],
  ])('reads %s, and finds the way back', (uri, path) => {
    expect(pathOf(uri)).toBe(path);
    expect(pathOf(uriOf(path)!)).toBe(path);
  });

  it('has no URI for what is in no file', () => {
    expect(uriOf('<kyverno-policies>')).toBeUndefined();
  });

  it("finds a Windows file's innermost folder, and answers in the client's spelling", () => {
    const workspace = new Workspace(() => '2027-01-15');
    workspace.setRoots(['file:///c%3A/repo', 'file:///c%3A/repo/inner'].map(pathOf));
    workspace.edit('file:///C:/repo/inner/a.yaml', 1, '');
    expect(workspace.ownerOf('C:/repo/inner/a.yaml').root).toBe('C:/repo/inner');
    expect(workspace.ownerOf('C:/repository/a.yaml')).toBe(workspace.loose);
    expect(workspace.uriOf('C:/repo/inner/a.yaml')).toBe('file:///C:/repo/inner/a.yaml');
  });
});
