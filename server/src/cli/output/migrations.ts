import { toJson } from '../../model/value';
import { groupBy, lastAtOrBefore, unique } from '../../model/collections';
import { display } from '../../model/unknown';
import { clauseOf, count } from '../../model/wording';
import { splitDocuments, type Chunk } from '../../text/chunks';
import { applyChanges } from '../../text/edits';
import { Places } from './places';
import {
  isEqual,
  type Comparison,
  type Conversion,
  type Migration,
  type Plan,
  type PlannedMigration,
} from '../../analysis/migration';

/** The documents of one file that change. A template comes whole, since its actions may span documents. */
function migratedYaml(migrations: readonly Migration[], documents?: readonly Chunk[]): string[] {
  const changes = migrations.flatMap((migration) => migration.changes);
  const [first] = changes;
  if (!first) return [];
  const isTemplate = migrations.some(({ exception }) => exception.node.doc.origin === 'template');
  const chunks = isTemplate
    ? [{ start: 0, text: first.file.text }]
    : (documents ?? splitDocuments(first.file.text));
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

export function planAsYaml({ exceptions, conversions }: Plan): string[] {
  return [
    ...conversions.flatMap(({ documents }) => documents.map(({ yaml }) => yaml.trimEnd())),
    ...[...groupBy(exceptions, ({ exception }) => exception.node.file.path).values()].flatMap((own) =>
      migratedYaml(own),
    ),
  ].flatMap((yaml, index) => (index > 0 ? ['---', yaml] : [yaml]));
}

export function planAsJson(
  { exceptions: migrations, conversions, comparisons }: Plan,
  written: boolean,
): object {
  const places = new Places();
  const files = unique(migrations.map(({ exception }) => exception.node.file));
  const documents = new Map(files.map((file) => [file, splitDocuments(file.text)]));
  const exceptions = migrations.map((migration) => {
    const { exception, obstacle, notes, changes, keptBecause } = migration;
    return {
      name: display(exception.name),
      namespace: exception.namespace === undefined ? null : display(exception.namespace),
      ...places.lineOf(exception.node),
      migrated: !obstacle,
      reason: obstacle?.message ?? null,
      notes,
      legacyKept: obstacle !== undefined || keptBecause !== undefined,
      yaml:
        changes.length === 0
          ? null
          : `${migratedYaml([migration], documents.get(exception.node.file)).join('')}\n`,
    };
  });
  return {
    version: 1,
    written,
    exceptions,
    policies: conversions.map(({ policy, obstacle, notes, documents }) => ({
      name: display(policy.key),
      ...places.lineOf(policy.node),
      migrated: !obstacle,
      reason: obstacle?.message ?? null,
      notes,
      yaml: obstacle ? null : documents.map(({ yaml }) => yaml).join('---\n'),
    })),
    comparisons: comparisons.map((comparison) => ({
      ...comparison,
      equal: isEqual(comparison),
      differences: comparison.differences.map((each) => ({
        ...each,
        object: toJson(each.object),
        reason: each.reason ?? null,
      })),
    })),
  };
}

export function reportOn({ exceptions, conversions, comparisons }: Plan, written: boolean): string[] {
  const places = new Places();
  const done = exceptions.filter(({ obstacle, changes }) => !obstacle && changes.length > 0).length;
  const hasWrites = [...exceptions, ...conversions].some(({ writes }) => writes.length > 0);
  const next = written || !hasWrites ? '' : ' No file was changed: add --write.';
  return [
    ...conversions.flatMap((conversion) => conversionLines(conversion, places)),
    ...exceptions.flatMap((migration) => exceptionLines(migration, places, written)),
    ...comparisons.flatMap(comparisonLines),
    ...(exceptions.length > 0 || next
      ? [`${done} of ${count(exceptions.length, 'legacy exception')} migrated.${next}`]
      : []),
  ];
}

const indented = (text: string): string => `  ${text}`;

function conversionLines({ policy, obstacle, documents, notes }: Conversion, places: Places): string[] {
  const head = `${places.describe(obstacle?.node ?? policy.node)}: ${policy.kind} ${display(policy.key)}`;
  if (obstacle) return [`${head} gets no CEL form. ${obstacle.message}`];
  const amount = count(documents.length, 'ValidatingPolicy', 'ValidatingPolicies');
  return [`${head} gets ${amount} beside it, one for each Pod Security control.`, ...notes.map(indented)];
}

function exceptionLines(migration: PlannedMigration, places: Places, written: boolean): string[] {
  const { exception, obstacle, notes, changes, keptBecause } = migration;
  const head = `${places.describe(obstacle?.node ?? exception.node)}: ${display(exception.name)}`;
  if (obstacle) return [`${head} is left as it is. ${obstacle.message}`];
  const kept = keptBecause === undefined ? [] : [`The legacy exception stays, since ${keptBecause}.`];
  if (changes.length > 0) return [`${head} is migrated.`, ...[...kept, ...notes].map(indented)];
  const removed = `The legacy exception ${written ? 'is removed' : 'can go'}, since its policy is gone.`;
  return [`${head} has its CEL exception already. ${kept[0] ?? removed}`];
}

function comparisonLines(comparison: Comparison): string[] {
  const { policy, known, generated, differences, unknownReasons } = comparison;
  const on = `${known} known and ${count(generated, 'generated workload')}`;
  if (isEqual(comparison)) return [`${policy}: the legacy and the CEL form are equal on ${on}.`];
  return [
    `${policy}: the legacy and the CEL form are not shown to be equal. Of ${on}, ${differences.length} differ or are undecided.`,
    ...differences.map(({ workload, object, legacy, cel, reason }) =>
      indented(
        `${object === undefined ? '' : 'Generated: '}${workload} would be ${legacy} in the legacy form and ${cel} in CEL${reason === undefined ? '' : `: ${clauseOf(reason)}`}.`,
      ),
    ),
    ...unknownReasons.map(indented),
  ];
}
