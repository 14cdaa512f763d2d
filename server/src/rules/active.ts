import { unique } from '../model/collections';
import { perObject } from '../model/memo';
import type { WorkspaceFile } from '../workspace/file';
import { lifetimesRules } from './lifetimes';
import type { Rule } from './rule';

/** The rules that are on, and that can find something in this file. */
export function activeRules(
  rules: readonly Rule[],
  { role, roots, writtenRoots }: WorkspaceFile,
  severities: Readonly<Record<string, string>>,
): readonly Rule[] {
  const { subjects, selections } = selectionsOf(rules);
  const held = subjects.map((isAbout) => writtenRoots.some(isAbout) || roots.some(isAbout));
  // What is never deployed needs no owner, and cannot expire.
  const isDeployed = role !== 'fixture' && role !== 'unlisted';
  const key = [isDeployed, ...held].join();
  let selected = selections.get(key);
  if (!selected) {
    selected = rules.filter(
      (rule) =>
        (!rule.isAbout || held[subjects.indexOf(rule.isAbout)]) &&
        (isDeployed || !lifetimesRules.includes(rule)),
    );
    selections.set(key, selected);
  }
  return Object.values(severities).includes('off')
    ? selected.filter(({ id }) => severities[id] !== 'off')
    : selected;
}

/** Thousands of files hold the same few sorts of objects, so the rules are selected once for each mixture. */
const selectionsOf = perObject((rules: readonly Rule[]) => ({
  subjects: unique(rules.flatMap(({ isAbout }) => isAbout ?? [])),
  selections: new Map<string, readonly Rule[]>(),
}));
