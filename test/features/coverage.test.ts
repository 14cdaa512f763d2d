import { describe, expect, it } from 'vitest';
import { regionsOf } from '../../client/src/coverage/regions';
import { containerHints } from '../../server/src/features/coverage/hints';
import { coverageAt } from '../../server/src/features/coverage/panel';
import { deployment, EXCEPTION, KYVERNO } from '../editor/fixtures';
import { describeTarget, editorAt } from '../support/editor';
import { POLICY } from '../support/samples';

function viewOf(files: object, question = {}, name = 'exception.yaml') {
  const { context } = editorAt({ [name]: files[name], ...files });
  return coverageAt(context, 0, question, (target) => describeTarget(target) as any)!;
}

const states = ({ rows }) => rows.map(({ label, cells }) => `${label} ${cells.map(({ state }) => state)}`);

describe('the hint beside a container', () => {
  const audit = POLICY.replace('name: psa', 'name: audit').replace('Enforce', 'Audit');
  const labels = (files: object) =>
    containerHints(editorAt({ 'workload.yaml': deployment(), ...files }).context).map(({ label }) => label);

  it('names a control once, under its worst status', () => {
    expect(labels({ 'audit.yaml': audit })).toEqual(['audited: Capabilities']);
    expect(labels({ 'audit.yaml': audit, 'policy.yaml': POLICY })).toEqual(['blocked: Capabilities']);
  });

  it('names what an Audit policy may report', () => {
    const selected = audit.replace(
      'kinds: [Pod]',
      'kinds: [Pod]\n              namespaceSelector: { matchLabels: { tier: web } }',
    );
    expect(labels({ 'audit.yaml': selected })).toEqual(['unknown: Capabilities']);
  });
});

describe('the coverage panel', () => {
  it('sets containers against controls, and leads from a cell to its source', () => {
    const wide = { ...KYVERNO, 'exception.yaml': EXCEPTION.replace('agent:*"', 'agent:*", "redis:*"') };
    const [workload] = viewOf(wide).workloads;
    expect(workload.columns).toEqual(['Capabilities']);
    expect(states(workload)).toEqual(['agent waived', 'cache unneeded', 'shell passing']);
    expect(workload.rows[0].cells[0].links[0].place).toMatch(/^workload.yaml:14/);
    expect(workload.rows[1].cells[0].links[0].place).toBe('exception.yaml:18 "redis:*"');
  });

  it('shows a blocked workload by itself, and lists the denied first', () => {
    const files = { ...KYVERNO, 'z.yaml': deployment('agent-b', 'other:1') };
    expect(states(viewOf(files, {}, 'z.yaml').workloads[0])[0]).toBe('agent blocked');
    expect(viewOf(files).workloads.map(({ verdict }) => verdict)).toEqual(['denied', 'admitted']);
  });

  it('walks the match up to the first field that fails', () => {
    const files = { ...KYVERNO, 'far.yaml': deployment('far').replace('delta', 'omega') };
    const { steps, conclusion } = viewOf(files, { other: 'Deployment omega/far' }).walk!;
    expect(steps.map(({ result }) => result).join()).toMatch(/^(yes,)+no$/);
    expect(conclusion).toBe('policy-exceptions/agent does not match Deployment omega/far.');
  });

  describe.each([
    ['on a known workload', KYVERNO],
    ['with no workload', { 'exception.yaml': EXCEPTION, 'policy.yaml': POLICY }],
    ['from the exception alone', { 'exception.yaml': EXCEPTION }],
  ])('a trial %s', (_, files) => {
    it.each([
      [{ image: 'example.com/agent:2' }, 'yes'],
      [{ image: 'example.com/agent-x:2' }, 'no'],
      [{ name: 'agent-b', image: 'example.com/agent:2' }, 'yes'],
      [{ name: 'agency' }, 'no'],
      [{ namespace: 'omega' }, 'no'],
    ])('answers %j', (trial, covered) => {
      expect(viewOf(files, { trial }).trial?.covered).toBe(covered);
    });
  });

  it('tells what the image lifts from what the Pod gets anyway', () => {
    const files = {
      'exception.yaml': EXCEPTION.replace('podSecurity:', '$&\n    - controlName: Host Namespaces'),
    };
    const said = (trial: object) => viewOf(files, { trial }).trial?.text;
    expect(said({ image: 'example.com/agent:2' })).toContain(
      'matches "example.com/agent:*", which lifts Capabilities. An entry without images lifts Host Namespaces',
    );
    expect(said({ name: 'agent-b' })).toContain('may match "example.com/agent:*"');
  });

  it('shortens what a template fills in, and calls no templated container passing', () => {
    const files = {
      'templates/exception.yaml': EXCEPTION.replace('name: agent', 'name: {{ include "agent.fullname" . }}'),
      'templates/workload.yaml': `${deployment()}        {{- include "agent.sidecar" . | nindent 8 }}\n`,
      'Chart.yaml': 'name: agent',
      'policy.yaml': POLICY,
    };
    const view = viewOf(files, {}, 'templates/exception.yaml');
    expect(regionsOf(view, {}).heading).toContain('>policy-exceptions/‹fullname›<');
    expect(states(view.workloads[0]).at(-1)).not.toContain('passing');
  });

  it('shows markup in any name as text', () => {
    const markup = `<img src=x onerror='a'>`;
    const files = {
      ...KYVERNO,
      'exception.yaml': EXCEPTION.replace('name: agent', `name: "${markup}"`),
      'workload.yaml': deployment(`"agent-${markup}"`, `"${markup}"`).replace('cache', `"${markup}"`),
    };
    const question = { trial: { name: markup }, other: `Deployment delta/agent-${markup}` };
    const regions = regionsOf(viewOf(files, question), question.other);
    for (const id of ['heading', 'workloads', 'other', 'walk', 'trial']) {
      expect(regions[id]).toContain('&#60;img');
      expect(regions[id]).not.toContain('<img');
    }
  });
});
