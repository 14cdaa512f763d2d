import { directionOf, type Change, type Diff } from '../../analysis/diff/change';
import { describeExample } from '../../analysis/diff/wording';
import { inventoryOf } from '../../analysis/inventory';
import { code, codeBlock, md, paragraphs, type Markdown } from '../../features/markdown';
import { titlesOf } from '../../kubernetes/pod-security/capabilities';
import { toJson } from '../../model/value';
import { count, listOf } from '../../model/wording';
import { toYaml } from '../../text/write';
import type { Snapshot } from '../../workspace/snapshot';
import { headlineOf, placeOf, workloadLines } from './diff';
import { describeOpening } from './opening';
import { Places } from './places';
import { plain } from './terminal';
import { unreadAsJson } from './unread';

/** GitHub refuses a comment of more than 65,536 characters. These shares leave room for the headings. */
const ROOM = { allowed: 32_000, other: 6_000, folded: 3_000 };

/** For a reviewer: who may newly do what, the workloads affected, and what was not read. */
export function diffAsMarkdown({ changes, workloads, assumptions, unread }: Diff, later: Snapshot): string[] {
  const places = new Places();
  const inventory = changes.some(({ opens }) => opens === 'yes') ? inventoryOf(later) : [];
  const where = (change: Change): Markdown => {
    const place = placeOf(change, places);
    return place ? md` ${code(plain(place))}` : md``;
  };
  const brief = (change: Change): Markdown => md`${prose(change.summary)}${where(change)}`;
  const opening = (change: Change): Markdown => {
    const { capabilities, reach } = describeOpening(change, inventory);
    const { example } = change;
    const what = listOf(titlesOf(capabilities), 'and', 5) || 'Another policy';
    const who = reach ?? (example && describeExample(example));
    return paragraphs(
      md`**${what}**${who === undefined ? '' : md`: ${prose(who)}`}`,
      brief(change),
      example &&
        folded(
          'An example',
          paragraphs(prose(describeExample(example)), codeBlock(toYaml(toJson(example.object)))),
        ),
    );
  };
  const of = (...directions: string[]): Change[] =>
    changes.filter((change) => directions.includes(directionOf(change)));
  const gaps = unreadAsJson(unread).map(
    ({ name, file, line, reason }) => md`${prose(name)} ${code(plain(`${file}:${line}`))}: ${prose(reason)}`,
  );
  const same = of('same');
  const { markdown } = paragraphs(
    md`### Carveout`,
    md`**${headlineOf(changes)}**`,
    section('Newly allowed', of('widened', 'mixed').map(opening), ROOM.allowed),
    section('May allow more or less', of('unknown').map(brief)),
    section(
      'Workloads affected',
      workloadLines(workloads, places).map((line) => prose(line)),
    ),
    section('Not read', gaps),
    section('No longer allowed', of('narrowed').map(brief)),
    same.length > 0
      ? folded(`${count(same.length, 'change')} without effect`, list(same.map(brief), ROOM.folded))
      : undefined,
    assumptions.length > 0 ? folded('Assumptions', list(assumptions.map(prose), ROOM.folded)) : undefined,
  );
  return [markdown];
}

function section(title: string, items: readonly Markdown[], room = ROOM.other): Markdown | undefined {
  return items.length > 0 ? md`#### ${title}\n\n${list(items, room)}` : undefined;
}

/** As many whole items as fit. */
function list(items: readonly Markdown[], room: number): Markdown {
  let used = 0;
  const lines = items
    .map(({ markdown }) => `- ${markdown.replace(/\n(?=.)/g, '\n  ')}`)
    .filter(({ length }) => used + length < room && (used += length + 1) > 0);
  const rest = items.length - lines.length;
  return {
    markdown: [...lines, ...(rest > 0 ? [`- And ${rest} more, which \`carveout diff\` lists.`] : [])].join(
      '\n',
    ),
  };
}

function folded(title: string, body: Markdown): Markdown {
  return md`<details><summary>${title}</summary>\n\n${body}\n\n</details>`;
}

function prose(text: string): Markdown {
  return md`${plain(text)}`;
}
