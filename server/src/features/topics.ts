import { perObject } from '../model/memo';
import type { Engine } from '../plugin/engine';
import { ENGINES } from '../plugin/engines';
import { exceptionAt } from './coverage/subjects';
import { describeTopic, type Markdown } from './markdown';
import type { CursorContext } from './provider';

/** Tells what a name means at the cursor, if it names a control or policy of the engine whose object this is. */
export function explainerAt(context: CursorContext): (name: string) => Markdown | undefined {
  const id = exceptionAt(context)?.engine;
  const engine = ENGINES.find((each) => (id ? each.id === id : each.owns(context.root)));
  return (name) =>
    !engine || engine.redefines?.(name, context.cluster) ? undefined : descriptionsOf(engine).get(name);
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
