import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { kyvernoApply } from '../conformance/kyverno-cli';
import { findingsOf, isLoud } from '../support/check';
import { havePrograms, REPOSITORY } from '../support/programs';
import { POLICY } from '../support/samples';
import { snapshotOf } from '../support/workspace';
import { deployment } from './fixtures';

const read = (name: string) => JSON.parse(readFileSync(join(REPOSITORY, name), 'utf8'));
const FILES = readdirSync(join(REPOSITORY, 'snippets'));
const SNIPPETS = FILES.flatMap((file) =>
  Object.entries<any>(read(`snippets/${file}`)).map(([name, { body }]) => ({
    file,
    name,
    body: [body].flat().join('\n'),
  })),
);

/** What VS Code inserts on that day if the user changes nothing. */
function expand(body: string, today: string) {
  const [CURRENT_YEAR, CURRENT_MONTH, CURRENT_DATE] = today.split('-');
  const values: Record<string, string> = { CURRENT_YEAR, CURRENT_MONTH, CURRENT_DATE };
  const escaped: string[] = [];
  let text = body.replace(/\\([$}\\,|])/g, (_, character) => `\uE000${escaped.push(character) - 1}\uE000`);
  text = text.replace(/\$\{(CURRENT_\w+)\}|\$(CURRENT_[A-Z]+)/g, (_, braced, bare) => values[braced ?? bare]);
  const innermost = /\$\{(\d+)(?::((?:(?!\$\{)[^}])*)|\|([^,|]*)[^|]*\|)\}/;
  while (innermost.test(text))
    text = text.replace(innermost, (_, stop, given, choice) => (values[stop] ??= given ?? choice));
  const mirror = /\$(\d+)|\$\{(\d+)\}/;
  while (mirror.test(text)) text = text.replace(mirror, (_, bare, braced) => values[bare ?? braced] ?? '');
  expect(text).not.toContain('${');
  return text.replace(/\uE000(\d+)\uE000/g, (_, index) => escaped[index]).replaceAll('\t', '  ');
}

describe('snippets', () => {
  it('are all registered, for yaml and helm', () => {
    const expected = FILES.flatMap((file) =>
      ['yaml', 'helm'].map((language) => ({ language, path: `./snippets/${file}` })),
    );
    expect(new Set(read('package.json').contributes.snippets)).toEqual(new Set(expected));
  });

  it.each(SNIPPETS)('$name has no error or warning on any day', ({ body }) => {
    for (const today of ['2027-01-01', '2027-12-25', '2027-12-31', '2028-02-29', '2039-06-30']) {
      const snapshot = snapshotOf({ 'new.yaml': expand(body, today) }, { today });
      expect(snapshot.files.get('/ws/new.yaml')!.docs.length).toBeGreaterThan(0);
      expect(
        findingsOf(snapshot)
          .filter(isLoud)
          .map(({ message }) => `${today}: ${message}`),
      ).toEqual([]);
    }
  });

  describe.skipIf(!havePrograms('Snippets in the Kyverno CLI', 'kyverno'))('in the real CLI', () => {
    const objectsOf = (body: string) =>
      parseAllDocuments(expand(body, '2027-01-15')).map((doc) => doc.toJS());
    const isException = (object) => object?.kind === 'PolicyException';
    const isPolicy = (object) =>
      /kyverno\.io/.test(object?.apiVersion) && /^(Cluster|Validating)?Policy$/.test(object.kind);
    const loadable = SNIPPETS.filter(({ body }) =>
      objectsOf(body).some((object) => isException(object) || isPolicy(object)),
    );
    const apply = (objects) =>
      kyvernoApply({
        policies: [parse(POLICY), ...objects.filter(isPolicy)],
        resources: [parse(deployment())],
        exceptions: objects.filter(isException),
      });

    it.each(loadable)('$name loads', async ({ body }) => {
      const results = await apply(objectsOf(body));
      expect(results.filter(({ policy }) => policy === 'psa')).toHaveLength(1);
    });

    it('tells an exception that does not load', async () => {
      const [exception] = objectsOf(loadable.find(({ file }) => file === 'kyverno.json')!.body);
      exception.spec.podSecurity = exception.spec.podSecurity[0];
      expect(await apply([exception]).catch(() => [])).toEqual([]);
    });
  });
});
