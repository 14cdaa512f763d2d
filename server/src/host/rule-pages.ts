import { corePath } from './files';

/** The bundles run from `dist/`, beside the shipped `docs/`. */
export function rulePagePath(id: string): string {
  return corePath(`${__dirname}/../docs/rules/${id}.md`);
}
