/* eslint-disable @typescript-eslint/no-require-imports -- `import` would load them all at the start */
import type * as Regexpp from '@eslint-community/regexpp';
import type * as Jmespath from '@jmespath-community/jmespath';
import type * as Cel from '@marcbachmann/cel-js';
import type * as Minimatch from 'minimatch';
import type * as Re2 from 're2js';
import type compareSemver from 'semver/functions/compare';
import type * as Tar from 'tar';
import type writeFileAtomic from 'write-file-atomic';
import type * as Yaml from 'yaml';

/** Libraries that most runs never need. Each is loaded at its first use. */
export const load = {
  cel: (): typeof Cel => require('@marcbachmann/cel-js') as typeof Cel,
  compareSemver: (): typeof compareSemver => require('semver/functions/compare') as typeof compareSemver,
  jmespath: (): typeof Jmespath => require('@jmespath-community/jmespath') as typeof Jmespath,
  minimatch: (): typeof Minimatch => require('minimatch') as typeof Minimatch,
  re2: (): typeof Re2 => require('re2js') as typeof Re2,
  regexpp: (): typeof Regexpp => require('@eslint-community/regexpp') as typeof Regexpp,
  tar: (): typeof Tar => require('tar') as typeof Tar,
  writeFileAtomic: (): typeof writeFileAtomic => require('write-file-atomic') as typeof writeFileAtomic,
  yaml: (): typeof Yaml => require('yaml') as typeof Yaml,
};
