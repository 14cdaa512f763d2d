// Paths in the core are absolute and use forward slashes on every platform: /repo/a.yaml, C:/repo/a.yaml.

export function folderOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function isInside(folder: string, path: string): boolean {
  return path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** The folders that hold `path`, nearest first. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let rest = path; rest.includes('/');) folders.push((rest = folderOf(rest)));
  return folders;
}

export function resolvePath(folder: string, path: string): string {
  const absolute = /^(\/|[A-Za-z]:\/)/.test(path) ? path : `${folder}/${path}`;
  const [drive = '', ...steps] = absolute.split('/');
  const kept: string[] = [];
  for (const step of steps) {
    if (step === '..') kept.pop();
    else if (step !== '.' && step !== '') kept.push(step);
  }
  // A UNC path starts with two slashes.
  return [absolute.startsWith('//') && !folder.endsWith('/') ? '/' : drive, ...kept].join('/');
}

/** Labels such as `<stdin>`, and paths on another drive, stay as they are. */
export function relativePath(folder: string, path: string): string {
  const [from, to] = [folder.replace(/\/$/, '').split('/'), path.split('/')];
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  if (shared === 0) return path;
  return [...from.slice(shared).map(() => '..'), ...to.slice(shared)].join('/') || '.';
}
