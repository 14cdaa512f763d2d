import { expect, it } from 'vitest';
import { Folder } from '../../server/src/lsp/folder';
import type { Finding } from '../../server/src/model/finding';
import { checkFile } from '../../server/src/rules/run';
import type { Snapshot } from '../../server/src/workspace/snapshot';
import { ROOT, snapshotOf, TODAY, type Files } from '../support/workspace';
import { nextChange } from './editing';
import { applied, askAnywhere, expectSound } from './exercise';
import { fuzz, FUZZ_TIMEOUT } from './fuzz';
import { editableWorkspace } from './material';

function described(snapshot: Snapshot, findings: readonly Finding[]) {
  const place = ({ file, span }: Pick<Finding, 'file' | 'span'>) =>
    `${file.path}@${span.start}-${span.end}${file.text === snapshot.sources.get(file.path)?.text ? '' : ' in an old text'}`;
  return findings.map((finding) =>
    JSON.stringify([
      `${place(finding)} ${finding.severity} ${finding.rule} ${finding.message}`,
      finding.related.map((each) => `${place(each)} ${each.message}`),
      finding.fixes.map(({ title, edits }) => [title, ...applied(snapshot, edits)]),
    ]),
  );
}

it(
  'after any series of edits, findings and fixes are those of a fresh start',
  { timeout: FUZZ_TIMEOUT },
  () => {
    fuzz(8, (random) => {
      const original = editableWorkspace(random);
      const files: Files = {};
      const folder = new Folder(ROOT, () => TODAY);
      const change = (texts: Record<string, string | undefined>) => {
        for (const [name, text] of Object.entries(texts)) {
          const path = `${ROOT}/${name}`;
          if (text === undefined) Reflect.deleteProperty(files, name);
          else files[name] = text;
          folder.setOpen(path, text === undefined ? undefined : { path, text });
        }
        return Object.keys(texts).map((name) => `${ROOT}/${name}`);
      };

      for (const path of change(original)) folder.findingsOf(path);
      for (let step = 0; step < 10; step++) {
        const [path] = change(nextChange(files, original, random));
        if (random.chance(0.15)) continue;
        expectSound(folder.findingsWhileTyping(path));
        if (random.chance(0.4)) {
          const actions = askAnywhere(folder.snapshot(), path, folder.findingsOf(path), random);
          const chosen = [...(random.pick(actions) ?? [])];
          change(Object.fromEntries(chosen.map(([each, text]) => [each.slice(ROOT.length + 1), text])));
        }
        if (step < 9 && random.chance(0.5)) continue;
        const fresh = snapshotOf(files);
        const paths = Object.keys({ ...original, ...files }).map((name) => `${ROOT}/${name}`);
        const shown = paths.flatMap((each) => described(folder.snapshot(), folder.findingsOf(each)));
        const expected = paths.flatMap((each) => described(fresh, checkFile(fresh, each).findings));
        const only = (a: string[], b: string[]) =>
          a.filter((each) => !b.includes(each)).map((each) => each.slice(0, 400));
        expect(
          shown,
          `step ${step} shows ${only(shown, expected)}\nand lacks ${only(expected, shown)}\n`,
        ).toEqual(expected);
      }
    });
  },
);
