export const SUBJECT = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'web', namespace: 'delta', labels: { app: 'web', 'a.b/c': 'd' } },
  spec: {
    priority: 3,
    hostIPC: false,
    nodeName: null,
    containers: [{ name: 'main', image: 'nginx:1.27', args: ['a', 'b'] }],
  },
};

export function policyFor(expression: string, serial = 0) {
  const resourceRules = [
    { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] },
  ];
  return {
    apiVersion: 'policies.kyverno.io/v1',
    kind: 'ValidatingPolicy',
    metadata: { name: `expression-${serial}` },
    spec: { matchConstraints: { resourceRules }, validations: [{ expression }] },
  };
}

const HOLD = String.raw`
  object.spec.priority + 1.0 == 4.0 && object.spec.priority == 3.0 && object.spec.priority < 3.5 && 3u == object.spec.priority
  -7 / 2 == -3 && -7 % 2 == -1 && 1.0 / 4.0 == 0.25 && -(1 + 2) * 2 == -6
  1 == 1 in [true]
  object.nothing == 1 || true
  !(object.nothing == 1 && false)
  object.spec.priority != 'three'
  oldObject == {}
  has(object.spec.nodeName)
  !has(object.spec.priority.x)
  !object.spec.priority.?x.hasValue()
  object.metadata.name.orValue('x') == 'web'
  object.?spec.nothing.deeper.orValue(1) == 1 && has(object.?spec.priority) && !has(object.?status.phase)
  object.spec.containers[?3].name.orValue('none') == 'none'
  [?optional.none(), ?optional.of(1), 2] == [1, 2] && {?'a': optional.none(), 'b': 1} == {'b': 1}
  object.?kind.optMap(k, k.size()).value() == 3 && object.?x.or(object.?kind) == optional.of('Pod')
  !optional.ofNonZeroValue('').hasValue() && [1].first().hasValue() && [optional.of(1)].unwrapOpt() == [1]
  object.metadata.labels.all(k, v, k.size() >= v.size()) && ['a'].exists(i, v, i == 0 && v == 'a')
  [1, 2].transformList(i, v, i > 0, v * 2) == [4] && {'a': 1}.transformMap(k, v, v + 1) == {'a': 2}
  [1, 2].exists_one(x, x > 1) && [1, 2, 3].map(x, x > 1, x * x) == [4, 9] && cel.bind(x, 2, x + x) == 4
  [0, 1].exists(x, 1 / x == 1)
  [3, 1].sort() == [1, 3] && [[1], [2]].flatten() == [1, 2] && [1, 2].sum() == 3 && [1, 2].max() == 2 && ['bb', 'a'].sortBy(s, s.size())[0] == 'a'
  object.spec.containers[0].args.indexOf('b') == 1 && object.spec.containers[0].image.indexOf(':') == 5
  sets.contains([1, 2], [1]) && sets.intersects([1], [1, 3]) && !sets.equivalent([1], [2]) && math.greatest(1, 2) == 2
  'a,b,c'.split(',', 2) == ['a', 'b,c'] && 'aaa'.replace('a', 'b', 2) == 'bba' && 'é😀x'.substring(1, 2) == '😀' && size('😀') == 1
  '%s has %d'.format([object.kind, 2]) == 'Pod has 2' && ' A '.trim().lowerAscii() == 'a' && ['a', 'b'].join('-') == 'a-b'
  'a1b22'.findAll('[0-9]+') == ['1', '22'] && 'ABC'.matches('(?i)^abc$') && 'a.b'.matches(r'^a\.b$') && '\x41\u00e9' == 'Aé'
  int('12') == 12 && string(12) == '12' && double('1.5') == 1.5 && string(1.5) == '1.5' && int(1.9) == 1 && bool('true')
  type(object.spec.priority) == double && type(object.spec) == map && type(object.kind) == string
  string(base64.decode('aGk=')) == 'hi' && base64.encode(b'hi') == 'aGk='
  duration('90m') > duration('1h') && timestamp('2024-03-01T00:00:00Z') - timestamp('2024-02-28T00:00:00Z') == duration('48h')
  quantity('1Gi').isGreaterThan(quantity('1G')) && quantity('500m').add(quantity('0.5')) == quantity('1') && quantity('2k').asInteger() == 2000
  !isQuantity('1 Gi') && !quantity('1.5').isInteger() && quantity('1').compareTo(quantity('1000m')) == 0
  cidr('10.0.0.0/8').containsIP('10.1.2.3') && !cidr('10.0.0.0/8').containsCIDR('10.0.0.0/7') && ip('::1').isLoopback() && !isIP('01.2.3.4')
  string(cidr('2001:db8::1/32').masked()) == '2001:db8::/32' && ip('8.8.8.8').isGlobalUnicast() && !isIP('::ffff:1.2.3.4')
  url('https://example.com:80/a?k=v').getHost() == 'example.com:80' && url('/a?k=v').getQuery() == {'k': ['v']} && !isURL('example.com')
  semver('1.2.3').isLessThan(semver('1.10.0')) && semver('1.0.0-rc.1').major() == 1 && !isSemver('v1.2')
  !format.dns1123Label().validate('web').hasValue() && format.dns1123Label().validate('Web').hasValue()
  image('nginx').registry() == 'index.docker.io' && image('nginx').repository() == 'library/nginx' && image('nginx').tag() == 'latest'
  image('example.com:5000/a/b:1').registry() == 'example.com:5000' && !image('a/b:1').containsDigest() && !isImage('Nginx')
  math.greatest(1, 2, 3, 4, 5) == 5 && cel.bind(unread, object.nothing, true) && '\u0085a'.trim() == 'a' && '\ufeffa'.trim() != 'a'
  int(timestamp('1969-12-31T23:59:59,5Z')) == -1 && optional.ofNonZeroValue(timestamp(0)).hasValue() && ip('ff32::1').isLinkLocalMulticast()
  quantity('700m').asApproximateFloat() > 0.7 && quantity('300m').asApproximateFloat() == 0.3 && quantity('1') != object.kind && !isImage('nginx:')
  parseServiceAccount('system:serviceaccount:a:b').Namespace == 'a'
  request.namespace == 'delta' && request.name == 'web' && !request.dryRun && !has(request.subResource) && request.requestKind.kind == 'Pod'
  !has(request.userInfo.username) && namespaceObject.metadata.labels.tier == 'infra' && exceptions.allowedImages == []
`;

const FAIL = String.raw`
  object.nothing == 1
  object.nothing == 1 || false
  object.spec.priority + 1 == 4
  object.spec.priority > 'a'
  object.spec.containers[1].name == 'x'
  object.spec.containers.name == 'x'
  has(object.spec.containers.name)
  has(object.status.phase)
  object.kind.all(c, true)
  !object.kind
  9223372036854775807 + int(object.spec.priority) > 0
  1 / (int(object.spec.priority) - 3) == 0
  [0, 1].all(x, 1 / x == 1)
  [0, 1].exists_one(x, 1 / x == 1)
  int(object.kind) == 0
  quantity(object.kind).isInteger()
  object.?nothing.value() == 1
  request.userInfo.username == 'x'
  request.subResource == ''
  oldObject.spec == null
  'a' in object.kind
  quantity('1') == object.kind
  timestamp('2024-02-' + string(int(object.spec.priority) * 10) + 'T00:00:00Z') > timestamp(0)
  timestamp('9999-12-31T23:59:59Z') + duration('1h') > timestamp(0)
`;

const lines = (text: string) => text.trim().split(/\s*\n\s*/);

/** Each with Kyverno's result for `SUBJECT`. */
export const EXPRESSIONS = [
  ...lines(HOLD).map((expression) => [expression, 'pass'] as const),
  ...lines(FAIL).map((expression) => [expression, 'error'] as const),
];

/** Near misses of `REFUSED`. */
export const COMPILING = lines(String.raw`
  request.?dryRun.orValue(false)
  object.kind in ['Pod'] && [dyn('a'), object.kind].size() == 2
  object.spec == null || namespaceObject == null
  (has(object.x) ? object.x : []).size() == 0
  object.spec.containers.map(c, c.name) + ['a'] != [] && 1 < 1.5
  object.metadata.namespace.startsWith('a') ? true : false
  true ? (false ? true : true) : false ? true : false
  [1,].size() == {'a': 1,}.size()
`);

/** What Kyverno does not compile as a validation. */
export const REFUSED = lines(String.raw`
  jsonpatch.escapeKey('a/b') == 'a'
  JSONPatch{op: 'add'}.op == 'add'
  object.spec.hostIPC
  object.?x.orValue(false)
  has(object.x) ? object.x : false
  request.object.kind == 'Pod'
  request.namespace == null
  request.name == 1
  1 == 1.0
  ['a', object.kind].size() == 2
  has(object.metadata.labels['a'])
  object.kind.matches('(?=a)')
  object.kind.startsWith('a',)
  variables.none == 1
  object.?kind == 'Pod'
  duration('1d') > duration('1h')
  object.kind.lowerascii() == 'pod'
  object.kind.contains(1)
  ['a'].exists(namespace, namespace == request.namespace)
  true ? false ? true : true : false
`);
