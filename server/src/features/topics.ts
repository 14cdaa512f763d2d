import { ENGINES } from '../engines';
import type { Engine } from '../engines/engine';
import { CATALOG, ruleNamesOf } from '../engines/kyverno/catalog';
import { readPolicyNames } from '../engines/kyverno/catalog/references';
import type { Cluster } from '../model/cluster';
import { perObject } from '../model/memo';
import { describeTopic, type Markdown } from './markdown';
import type { CursorContext } from './provider';
import { exceptionAt } from './coverage/subjects';

/** What `name` means at the cursor, if it names a control or policy of the engine whose object this is. */
export function explainName(context: CursorContext, name: string): Markdown | undefined {
  const id = exceptionAt(context)?.engine;
  const engine = ENGINES.find((each) => (id ? each.id === id : each.owns(context.root)));
  if (engine?.id === 'kyverno' && isReplaced(name, context.cluster)) return undefined;
  return engine && descriptionsOf(engine).get(name);
}

/** A policy in the workspace wins over the catalog's of that name, and so do its rules. */
function isReplaced(name: string, cluster: Cluster): boolean {
  const entries = CATALOG.filter((entry) => entry.name === name || ruleNamesOf(entry).includes(name));
  return entries.some((entry) => cluster.collect(readPolicyNames).includes(entry.name));
}

/** A name wins over an alias. */
const descriptionsOf = perObject((engine: Engine): ReadonlyMap<string, Markdown> => {
  const described = engine.topics().map((topic) => ({ topic, text: describeTopic(topic) }));
  return new Map([
    ...described
      .toReversed()
      .flatMap(({ topic, text }) => (topic.aliases ?? []).map((alias) => [alias, text] as const)),
    ...described.toReversed().map(({ topic, text }) => [topic.name, text] as const),
  ]);
});
