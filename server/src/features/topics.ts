import { ENGINES } from '../engines';
import type { Topic } from '../model/topic';
import { describeTopic, type Markdown } from './markdown';
import type { CursorContext } from './provider';
import { exceptionAt } from './coverage/subjects';

/** What `name` means at the cursor, if it names a control or policy of the engine whose object this is. */
export function explainName(context: CursorContext, name: string): Markdown | undefined {
  const id = exceptionAt(context)?.engine;
  const engine = ENGINES.find((each) => (id ? each.id === id : each.owns(context.root)));
  const topics = engine?.topics() ?? [];
  const topic: Topic | undefined =
    topics.find((each) => each.name === name) ?? topics.find(({ aliases }) => aliases?.includes(name));
  return topic && describeTopic(topic);
}
