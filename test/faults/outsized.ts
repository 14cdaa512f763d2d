import { AGENT, AGENT_EXCEPTION } from '../support/samples';

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join('');
const nested = (open: string, close: string, depth = 50_000) => open.repeat(depth) + close.repeat(depth);
const CONFIG_MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: big\ndata:\n';
const LONG_NAMED = AGENT.replace('name: agent', `name: ${'a'.repeat(60)}-b`);

function chartWith(template: string) {
  return {
    'chart/Chart.yaml': 'apiVersion: v2\nname: big\nversion: 1.0.0\n',
    'chart/templates/big.yaml': template,
  };
}

function documents(...objects: (object | string)[]) {
  return {
    'big.yaml': objects
      .map((each) => (typeof each === 'string' ? each : `${JSON.stringify(each)}\n`))
      .join('---\n'),
  };
}

function celPolicy(expression: string) {
  const resourceRules = [
    { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] },
  ];
  const spec = {
    validationActions: ['Deny'],
    matchConstraints: { resourceRules },
    validations: [{ expression }],
  };
  return {
    apiVersion: 'policies.kyverno.io/v1',
    kind: 'ValidatingPolicy',
    metadata: { name: 'costly' },
    spec,
  };
}

function denyingPolicy(expression: string) {
  const deny = { conditions: { any: [{ key: `{{ ${expression} }}`, operator: 'Equals', value: 0 }] } };
  const rule = {
    name: 'costly',
    match: { any: [{ resources: { kinds: ['Pod'] } }] },
    validate: { failureAction: 'Enforce', deny },
  };
  return {
    apiVersion: 'kyverno.io/v1',
    kind: 'ClusterPolicy',
    metadata: { name: 'costly' },
    spec: { rules: [rule] },
  };
}

function exemption(name: string) {
  const exemptions = [{ policies: ['RestrictHostPathWrite'], matcher: { namespace: 'shop', name } }];
  return {
    apiVersion: 'uds.dev/v1alpha1',
    kind: 'Exemption',
    metadata: { name: 'slow', namespace: 'uds-policy-exemptions' },
    spec: { exemptions },
  };
}

const ALIAS_BOMB = `${CONFIG_MAP}  a0: &a0 x\n${lines(30, (n) => `  a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]\n`)}`;
const TEN = '[0,1,2,3,4,5,6,7,8,9]';

/** Each with the finding that names its limit, or with none if it is within the limits. */
export const OUTSIZED: Record<string, [finding: RegExp | undefined, files: () => Record<string, string>]> = {
  'a file of 25 MB': [/size limit/, () => documents(CONFIG_MAP + '  a: b\n'.repeat(3_600_000))],
  'a file of 70 MB': [/size limit/, () => documents(CONFIG_MAP + '  a: b\n'.repeat(10_000_000))],
  'a file of millions of tiny values': [
    /limit/,
    () => documents(`${CONFIG_MAP}  a: [${'[],'.repeat(6_000_000)}]\n`),
  ],
  'a file of a million documents': [/limit/, () => documents('kind: A\n---\n'.repeat(1_000_000))],
  'megabytes of broken YAML': [/limit/, () => documents(CONFIG_MAP + '  - ]: [\n a\n'.repeat(240_000))],
  'megabytes of tagged YAML': [
    /limit/,
    () => documents(`${CONFIG_MAP}  a: !!seq [${'a,'.repeat(900_000)}]\n`),
  ],
  'many alias bombs': [/alias limit/, () => documents(...Array<string>(2000).fill(ALIAS_BOMB))],
  'many broken documents': [undefined, () => documents(...Array<string>(3000).fill('kind: A\n- ]: [\n a\n'))],
  'thousands of containers': [
    undefined,
    () =>
      documents(
        AGENT_EXCEPTION,
        AGENT.replace(
          '  volumes:',
          `${lines(3000, (n) => `    - { name: c${n}, image: a, securityContext: { privileged: true } }\n`)}  volumes:`,
        ),
      ),
  ],
  'thousands of ignore comments': [
    undefined,
    () =>
      documents(
        AGENT_EXCEPTION + lines(10_000, (n) => `  k${n}: v # carveout-ignore: schema-unknown-key meant\n`),
      ),
  ],
  'thousands of mistakes on one line': [
    undefined,
    () => documents(AGENT_EXCEPTION.replace('kinds: [Pod]', `kinds: [${lines(10_000, (n) => `${n}, `)}Pod]`)),
  ],
  'deep blocks': [
    /nesting limit/,
    () => documents(CONFIG_MAP + lines(2000, (depth) => `${' '.repeat(depth + 1)}a:\n`)),
  ],
  'deep brackets': [/nesting limit/, () => documents(`${CONFIG_MAP}  a: ${nested('[', ']')}\n`)],
  'deep JSON': [
    /nesting limit/,
    () => ({ 'big.json': `{"apiVersion":"v1","kind":"Pod","spec":${nested('{"a":[', ']}')}}` }),
  ],
  'depth inside a string': [
    /nesting limit/,
    () =>
      documents(
        `${CONFIG_MAP}  admission.yaml: |\n    apiVersion: apiserver.config.k8s.io/v1\n    kind: AdmissionConfiguration\n    plugins: ${nested('[', ']')}\n`,
      ),
  ],
  'deep template blocks': [
    /nesting limit/,
    () => chartWith(AGENT + nested('{{ if .Values.a }}\n', '{{ end }}\n', 5000)),
  ],
  'a deep template action': [undefined, () => chartWith(`${CONFIG_MAP}  a: {{ ${nested('(', ')')} }}\n`)],
  'an alias bomb': [/alias limit/, () => documents(ALIAS_BOMB)],
  '50,000 labels': [
    undefined,
    () => documents(AGENT.replace('spec:', `  labels:\n${lines(50_000, (n) => `    k${n}: v\n`)}spec:`)),
  ],
  '50,000 unknown keys': [undefined, () => documents(AGENT_EXCEPTION + lines(50_000, (n) => `  k${n}: v\n`))],
  '50,000 equal keys': [undefined, () => documents(AGENT_EXCEPTION + '  background: true\n'.repeat(50_000))],
  'a megabyte on one line': [
    undefined,
    () =>
      documents(
        AGENT_EXCEPTION.replace('- agent', `- ${'a'.repeat(1_000_000)}`),
        AGENT.replace('name: agent', 'name: b'),
      ),
  ],
  'a megabyte of spaces and braces': [
    undefined,
    () => documents(`${CONFIG_MAP}  a: b${' '.repeat(500_000)}${'{{ '.repeat(150_000)}\n`),
  ],
  'a catastrophic regular expression': [/250 ms/, () => documents(exemption('^(a+)+$'), LONG_NAMED)],
  'a wildcard of many stars': [
    undefined,
    () =>
      documents(
        AGENT_EXCEPTION.replace('- agent', `- "${'*a'.repeat(40)}*c"\n            - "${'*a?'.repeat(40)}"`),
        LONG_NAMED,
      ),
  ],
  'costly CEL': [
    /limit of 200000 steps/,
    () => documents(celPolicy(`${lines(9, (n) => `${TEN}.all(x${n}, `)}true${')'.repeat(9)}`)),
  ],
  'CEL that doubles a string': [
    /limit/,
    () => documents(celPolicy(`['aaaaaaaa']${'.map(x, x + x)'.repeat(40)}[0].size() > 0`)),
  ],
  'long CEL': [/limit/, () => documents(celPolicy(`${'true && '.repeat(20_000)}true`))],
  'deep CEL': [/limit/, () => documents(celPolicy(`${'('.repeat(1400)}true${')'.repeat(1400)}`))],
  'costly JMESPath': [
    /limit of 200000 steps/,
    () => documents(denyingPolicy(`length(request.object.spec.containers${' | [@, @][]'.repeat(40)})`)),
  ],
  'JMESPath that doubles a value': [
    /limit/,
    () => documents(denyingPolicy(`length(to_string(request.object${' | [@, @]'.repeat(40)}))`)),
  ],
  'JMESPath that doubles a string': [
    /limit/,
    () => documents(denyingPolicy(`length('aaaaaaaa'${" | join('', [@, @])".repeat(40)})`)),
  ],
  'thousands of template branches': [
    undefined,
    () =>
      chartWith(
        CONFIG_MAP +
          lines(3000, (n) => `{{- if .Values.k${n} }}\n  k${n}: a\n{{- else }}\n  k${n}: b\n{{- end }}\n`),
      ),
  ],
  'a chain of template branches': [
    /limit of 64 paths/,
    () =>
      chartWith(
        `${CONFIG_MAP}{{- if .Values.a }}\n${lines(100, (n) => `{{- else if .Values.k${n} }}\n  k: v${n}\n`)}{{- end }}\n`,
      ),
  ],
  'thousands of names in thousands of namespaces': [
    undefined,
    () =>
      documents(
        AGENT_EXCEPTION.replace(
          '- agent\n',
          `- agent\n${lines(3000, (n) => `            - web-${n}${n % 2 ? '*' : ''}\n`)}`,
        ).replace('- shop\n', `- shop\n${lines(3000, (n) => `            - team-${n}\n`)}`),
      ),
  ],
};
