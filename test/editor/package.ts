import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { REPOSITORY } from '../support/programs';

export const VSIX = join(REPOSITORY, 'carveout.vsix');

/** Builds the very file that users install. */
export function packageExtension() {
  execSync('npm run --silent package', { cwd: REPOSITORY, stdio: ['ignore', 'ignore', 'inherit'] });
  return VSIX;
}
