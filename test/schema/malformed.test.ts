import fc from 'fast-check';
import { load } from 'js-yaml';
import { expect, it } from 'vitest';
import { withValue, type Path } from '../../server/src/model/value';
import { exception, found, policy, workload } from './fixtures';

const FULL = exception({
  resources: 'operations: [CREATE]\nselector: { matchExpressions: [{ key: a, operator: Exists }] }',
  filter: 'subjects: [{ kind: User, name: a }]\nroles: ["a:b"]',
  spec: 'background: false\npodSecurity: [{ controlName: Host Ports, images: [a], restrictedField: a, values: [a] }]',
});

function pathsIn(value: any, path: Path = []): Path[] {
  if (typeof value !== 'object') return [path];
  const steps = Object.keys(value).map((key) => (Array.isArray(value) ? Number(key) : key));
  return [path, ...steps.flatMap((step) => pathsIn(value[step], [...path, step]))];
}

it('checks an exception or policy with any value in any place', () => {
  const objects: any[] = [load(FULL), load(policy())];
  const odd = fc.constantFrom<any>(null, '', '*', '/', 7, true, [], {}, [null], [[]], [{}], {
    constructor: 1,
  });
  fc.assert(
    fc.property(
      fc.constantFrom(...pathsIn(objects).filter((path) => path.length > 1)),
      odd,
      (path, value) => {
        const texts = (withValue(objects, path, value) as any[]).map(
          (object) => `---\n${JSON.stringify(object)}\n`,
        );
        expect(found(texts.join('') + workload()).join()).not.toContain('internal-error');
      },
    ),
    { seed: 1, numRuns: 400 },
  );
});
