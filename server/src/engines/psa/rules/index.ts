import { about, type Rule } from '../../../rules/rule';
import { readSources } from '../read/config/sources';
import { psaApiVersion } from './psa-api-version';
import { psaBadLabel } from './psa-bad-label';
import { psaChartNeedsLabel } from './psa-chart-needs-label';
import { psaControllerUsername } from './psa-controller-username';
import { psaDuplicateEntry } from './psa-duplicate-entry';
import { psaExemption } from './psa-exemption';
import { psaFileNotSeen } from './psa-file-not-seen';
import { psaGroupUsername } from './psa-group-username';
import { psaLabelOverridden } from './psa-label-overridden';
import { psaMisplacedLabel } from './psa-misplaced-label';
import { psaMisspeltLabel } from './psa-misspelt-label';
import { psaNotConfigured } from './psa-not-configured';
import { psaPluginName } from './psa-plugin-name';
import { psaServiceAccountUsername } from './psa-service-account-username';
import { psaUnreadDocument } from './psa-unread-document';
import { psaUnreadSetting } from './psa-unread-setting';
import { psaWildcardUsername } from './psa-wildcard-username';
import { psaWrongFile } from './psa-wrong-file';

export const psaRules: readonly Rule[] = [
  psaBadLabel,
  psaChartNeedsLabel,
  psaFileNotSeen,
  psaLabelOverridden,
  psaMisplacedLabel,
  psaMisspeltLabel,
  psaUnreadDocument,
  ...about(
    (root) => root.read(readSources).length > 0,
    [
      psaApiVersion,
      psaControllerUsername,
      psaDuplicateEntry,
      psaExemption,
      psaGroupUsername,
      psaNotConfigured,
      psaPluginName,
      psaServiceAccountUsername,
      psaUnreadSetting,
      psaWildcardUsername,
      psaWrongFile,
    ],
  ),
];
