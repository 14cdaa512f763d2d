import type { Migration } from '../../analysis/migrate';
import { groupBy } from '../../model/collections';
import type { SourceFile } from '../../model/document';
import { display } from '../../model/unknown';
import { count } from '../../model/wording';
import { splitDocuments, type Chunk } from '../../text/chunks';
import { applyChanges } from '../../text/edits';
import { lastAtOrBefore } from '../../text/template/output';
import { Places } from './places';

/** The documents of one file that change. A template comes whole, since its actions may span documents. */
export function migratedYaml(migrations: readonly Migration[], chunksOf = documentsOf): string[] {
  const changes = migrations.flatMap((migration) => migration.changes);
  const [first] = changes;
  if (!first) return [];
  const isTemplate = migrations.some(({ exception }) => exception.node.doc.origin === 'template');
  const chunks = isTemplate ? [{ start: 0, text: first.file.text }] : chunksOf(first.file);
  const byChunk = groupBy(
    changes,
    ({ span }) => chunks[lastAtOrBefore(chunks, ({ start }) => start, span.start)],
  );
  return [...byChunk].map(([{ start, text } = { start: 0, text: '' }, own]) => {
    const moved = own.map((change) => ({
      ...change,
      span: { start: change.span.start - start, end: change.span.end - start },
    }));
    return applyChanges(text, moved)
      .replaceAll('\r\n', '\n')
      .replace(/^(?:---)?[ \t]*\n/, '')
      .replace(/\n+$/, '');
  });
}

function documentsOf({ text }: SourceFile): Chunk[] {
  return splitDocuments(text);
}

export function migrationsAsJson(migrations: readonly Migration[], written: boolean): object {
  const places = new Places();
  const chunks = new Map<SourceFile, Chunk[]>();
  const chunksOf = (file: SourceFile): Chunk[] =>
    chunks.get(file) ?? chunks.set(file, documentsOf(file)).get(file) ?? [];
  const exceptions = migrations.map((migration) => {
    const { exception, obstacle, notes } = migration;
    return {
      name: display(exception.name),
      namespace: exception.namespace === undefined ? null : display(exception.namespace),
      ...places.lineOf(exception.node),
      migrated: !obstacle,
      reason: obstacle?.message ?? null,
      notes,
      yaml: obstacle ? null : `${migratedYaml([migration], chunksOf).join('')}\n`,
    };
  });
  return { version: 1, written, exceptions };
}

export function reportOn(migrations: readonly Migration[], written: boolean): string[] {
  const places = new Places();
  const lines = migrations.flatMap(({ exception, obstacle, notes }) => {
    const head = `${places.describe(obstacle?.node ?? exception.node)}: ${display(exception.name)}`;
    return obstacle
      ? [`${head} is left as it is. ${obstacle.message}`]
      : [`${head} is migrated.`, ...notes.map((text) => `  ${text}`)];
  });
  const done = migrations.filter(({ obstacle }) => !obstacle).length;
  const next = written || done === 0 ? '' : ' No file was changed: add --write.';
  return [...lines, `${done} of ${count(migrations.length, 'legacy exception')} migrated.${next}`];
}
