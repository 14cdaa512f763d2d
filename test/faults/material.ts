import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { RULES } from '../../server/src/rules';
import { toYaml } from '../../server/src/text/write';
import { readPage } from '../docs/rule-page';
import { recordedCases } from '../support/cases';
import { mistakeFiles, MISTAKES } from '../support/mistakes';
import { REPOSITORY } from '../support/programs';
import type { Random } from '../support/random';
import { AGENT, AGENT_EXCEPTION, exceptionForHostPath, podWithHostPaths, POLICY } from '../support/samples';
import { readFolder, splitFiles, type Files } from '../support/workspace';

const EXAMPLES = join(REPOSITORY, 'examples');
const CASES = ['kyverno-cel', 'kyverno-chart', 'kyverno-pattern', 'kyverno-pss', 'psa-admission', 'uds'];

const examples = readdirSync(EXAMPLES)
  .filter((name) => /^\d/.test(name))
  .flatMap((name) => ['before', 'after'].map((side) => readFolder(join(EXAMPLES, name, side))));

const pages = RULES.filter(({ id }) => id !== 'yaml-limit').flatMap(({ id }) => {
  try {
    const { flagged, fixed } = readPage(id);
    return [splitFiles(flagged), splitFiles(fixed)];
  } catch {
    return [];
  }
});

const cases = CASES.map((name) => recordedCases(name).map(objectsOfCase));

function objectsOfCase(recorded: object): Files {
  const objects = Object.values(recorded)
    .flat()
    .filter((each) => each?.apiVersion);
  return Object.fromEntries(objects.map((object, index) => [`${index}.yaml`, toYaml(object)]));
}

export const CHART: Files = {
  'Chart.yaml': 'apiVersion: v2\nname: agent\nversion: 1.0.0\n',
  'values.yaml': 'enabled: true\nnamespace: shop\npaths: [/var/log]\n',
  'templates/policy.yaml': POLICY,
  'templates/agent.yaml': `${AGENT.replace('shop', '{{ .Values.namespace | quote }}')}---\n${podWithHostPaths('web', 'shop', '/')}`,
  'templates/exception.yaml': `{{- if .Values.enabled }}\n${AGENT_EXCEPTION.replace(
    '        - /var/log\n',
    '        {{- range .Values.paths }}\n        - {{ . }}\n        {{- end }}\n',
  )}{{- end }}\n`,
};

export const OVERLAYS: Files = {
  'base/kustomization.yaml': 'resources: [agent.yaml, exception.yaml]\n',
  'base/agent.yaml': AGENT,
  'base/exception.yaml': AGENT_EXCEPTION,
  'policy.yaml': POLICY,
  'prod/kustomization.yaml': 'resources: [../base]\nnamePrefix: prod-\npatches:\n  - path: patch.yaml\n',
  'prod/patch.yaml': podWithHostPaths('agent', 'shop', '/etc'),
  'test/kustomization.yaml': 'resources:\n  - ../base\nnamespace: test\n',
};

export const CLUSTERS: Files = {
  '.carveout.yaml': 'version: 1\nclusters:\n  prod: { files: [prod] }\n  test: { files: [test] }\n',
  'policy.yaml': POLICY,
  'prod/agent.yaml': AGENT,
  'test/agent.yaml': `${AGENT}---\n${AGENT_EXCEPTION}`,
};

export function longFile(): Files {
  const documents = Array.from({ length: 16 }, (_, index) => [
    podWithHostPaths(`agent-${index}`, 'shop', '/var/log'),
    exceptionForHostPath(`agent-${index}`, 'shop', index % 3 ? '/var/log' : '/tmp').replace(
      'name: agent',
      `name: agent-${index}`,
    ),
  ]);
  return { 'all.yaml': documents.flat().join('---\n'), 'policy.yaml': POLICY };
}

const mistakes = MISTAKES.map(mistakeFiles);
const layouts = [CHART, OVERLAYS, CLUSTERS, longFile(), longFile()];

/** A small workspace from the examples, rule pages, known mistakes, recorded cases or ways to lay files out. */
export function anyWorkspace(random: Random): Files {
  return {
    ...random.pick(random.pick([examples, pages, pages, pages, mistakes, random.pick(cases), layouts])),
  };
}

/** Mostly those whose files lean on each other, at times all in one file. */
export function editableWorkspace(random: Random): Files {
  if (random.chance(0.4)) return { ...random.pick(layouts) };
  const files = anyWorkspace(random);
  return random.chance(0.3) ? { 'all.yaml': Object.values(files).join('---\n') } : files;
}
