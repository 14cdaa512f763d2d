import { atFirstUse } from '../../../model/memo';

/** What Carveout does with a field of a policy or exception. A reason means that the field has no bearing on admission. */
type Bearing = 'modelled' | 'unknown' | { readonly none: string };

const none = (reason: string): Bearing => ({ none: reason });
const LATER = none('it acts on stored objects, after the request is answered');
const REPORTS = none('it changes only reports, events and messages');

/**
 * By the name of a field's parent and its own, or by its own alone. A field that is not modelled stands for all below it.
 * A test walks Kyverno's CRDs, and fails on a field that is not here.
 */
const bearings = atFirstUse((): Readonly<Record<string, Bearing>> => ({
  ...Object.fromEntries(
    `spec.admission applyRules background failurePolicy rules validationFailureAction validationFailureActionOverrides webhookConfiguration
    name celPreconditions expression context configMap namespace variable default jmesPath value match exclude any all resources kinds names
    namespaces annotations operations selector namespaceSelector matchLabels matchExpressions key operator values subjects kind roles clusterRoles
    preconditions mutate foreach list order patchStrategicMerge patchesJson6902 validate pattern anyPattern deny conditions elementScope
    failureAction failureActionOverrides action allowExistingViolations podSecurity level version controlName images restrictedField
    cel expressions variables auditAnnotations valueExpression paramKind apiVersion paramRef cel.generate verifyImages image imageReferences
    skipImageReferences mutateDigest verifyDigest required matchConditions timeoutSeconds exceptions policyName ruleNames matchConstraints
    resourceRules excludeResourceRules apiGroups apiVersions resourceNames scope objectSelector matchPolicy validations validationActions
    autogen podControllers controllers validatingAdmissionPolicy enabled evaluation evaluation.admission mode matchImageReferences glob
    validationConfigurations mutations applyConfiguration jsonPatch patchType reinvocationPolicy policyRefs allowedValues expiresAt
    reportResult message messageExpression`
      .split(/\s+/)
      .map((name) => [name, 'modelled' as const]),
  ),
  // Whatever reads these is unknown.
  apiCall: 'unknown',
  imageRegistry: 'unknown',
  globalReference: 'unknown',
  imageExtractors: 'unknown',
  parameterNotFoundAction: 'unknown',
  assert: 'unknown',
  manifests: 'unknown',
  mutatingAdmissionPolicy: 'unknown',
  evaluationMode: 'unknown',
  ...Object.fromEntries(
    `attestors attestations credentials imageRegistryCredentials additionalExtensions cosignOCI11 issuer roots subject repository
    useCache verifyImages.type verifyImages.key verifyImages.annotations verifyImages.validate`
      .split(/\s+/)
      .map((name) => [name, 'unknown' as const]),
  ),
  ...Object.fromEntries(
    `rules.generate generateExisting generateExistingOnPolicyUpdate mutateExistingOnPolicyUpdate targets targetMatchConstraints
    targetMatchConditions mutateExisting useServerSideApply evaluation.background`
      .split(/\s+/)
      .map((name) => [name, LATER]),
  ),
  emitWarning: REPORTS,
  reportProperties: REPORTS,
  properties: REPORTS,
  reason: none('it chooses the status code of a denial'),
  apiGroup: none("Kyverno compares a subject's kind, name and namespace only"),
  schemaValidation: none('Kyverno no longer reads it'),
  webhookTimeoutSeconds: none('Kyverno is taken to answer in time'),
  skipBackgroundRequests: none("it concerns the requests of Kyverno's own background controller"),
}));

export function bearingOf(parent: string, name: string): Bearing | undefined {
  const key = [`${parent}.${name}`, name].find((each) => Object.hasOwn(bearings(), each));
  return key === undefined ? undefined : bearings()[key];
}

/** Kinds of Kyverno's groups that never answer a request, each with the reason. */
export const KINDS_WITHOUT_BEARING: Readonly<Record<string, string>> = {
  CleanupPolicy: 'it deletes stored objects on a schedule',
  ClusterCleanupPolicy: 'it deletes stored objects on a schedule',
  DeletingPolicy: 'it deletes stored objects on a schedule',
  NamespacedDeletingPolicy: 'it deletes stored objects on a schedule',
  GeneratingPolicy: 'it creates other objects after the request is answered',
  NamespacedGeneratingPolicy: 'it creates other objects after the request is answered',
  GlobalContextEntry: 'a policy that reads it is unknown',
  UpdateRequest: 'it queues background work',
};
