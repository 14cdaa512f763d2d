import { describeUnread, type Unread } from '../../model/unit';
import { uniqueBy } from '../../model/collections';
import { count } from '../../model/wording';
import { locate } from '../../rules/locate';
import { Places } from './places';
import { note } from './terminal';

interface UnreadAsJson {
  readonly name: string;
  readonly file: string;
  readonly line: number;
  readonly reason: string;
}

/** One for each place, however many clusters get it. */
export function unreadAsJson(unread: readonly Unread[]): UnreadAsJson[] {
  const places = new Places();
  const all = unread.map(({ name, at, reason }) => {
    const { file, line } = places.rangeOf(locate(at));
    return { name, file, line, reason: `It ${reason}.` };
  });
  return uniqueBy(all, (each) => JSON.stringify(each));
}

/** What should have been read is named, since it fails the run. The rest is counted, with the command that reads it. */
export function noteUnread(unread: readonly Unread[]): { hasLocal: boolean } {
  const places = new Places();
  const local = unread
    .filter(({ cause }) => cause === 'local')
    .map((each) => {
      const { file, line } = places.rangeOf(locate(each.at));
      return file.endsWith(each.name)
        ? `${file}${each.at.file.text === '' ? '' : `:${line}`} ${each.reason}.`
        : `${file}:${line}: ${describeUnread(each).replace(', which', '')}.`;
    });
  for (const line of new Set(local)) note(line.replace(/\.\.$/, '.'));
  const summary = unreadSummary(unread);
  if (summary) note(`${summary} carveout sources lists them.`);
  return { hasLocal: local.length > 0 };
}

export function unreadSummary(unread: readonly Unread[]): string {
  const amountOf = (cause: Unread['cause'], awaits?: Unread['awaits']): number =>
    uniqueBy(
      unread.filter((each) => each.cause === cause && each.awaits === awaits),
      ({ name, at }) => (cause === 'remote' ? name : `${at.file.path} ${name}`),
    ).length;
  const [remote, template, outside] = [amountOf('remote'), amountOf('template'), amountOf('outside')];
  const [unpulled, stuck] = [amountOf('template', 'remote'), amountOf('template', 'outside')];
  const parts = [
    remote > 0 && `${count(remote, 'remote source')} (carveout pull)`,
    unpulled > 0 && `${count(unpulled, 'template')} (carveout pull)`,
    stuck > 0 && `${count(stuck, 'template')} that Helm cannot render from these files`,
    template > 0 && `${count(template, 'template')} (--render)`,
    outside > 0 && `${count(outside, 'input')} from outside the files`,
  ].filter((part) => part !== false);
  return parts.length > 0 ? `Not read: ${parts.join(', ')}.` : '';
}
