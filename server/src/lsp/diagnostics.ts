import { DiagnosticSeverity, type Diagnostic } from 'vscode-languageserver';
import { URI } from 'vscode-uri';
import { rulePagePath } from '../host/rule-pages';
import type { Finding, Severity } from '../model/finding';
import type { Places } from './places';

const SEVERITY_NAMES: Readonly<Record<Severity, keyof typeof DiagnosticSeverity>> = {
  error: 'Error',
  warning: 'Warning',
  info: 'Information',
  hint: 'Hint',
};

export function diagnosticOf(finding: Finding, places: Places): Diagnostic {
  const relatedInformation = finding.related.flatMap(({ message, ...at }) => {
    const location = places.placeOf(at);
    return location ? [{ location, message }] : [];
  });
  return {
    range: places.rangeOf(finding),
    severity: DiagnosticSeverity[SEVERITY_NAMES[finding.severity]],
    source: 'carveout',
    code: finding.rule,
    codeDescription: { href: URI.file(rulePagePath(finding.rule)).toString() },
    message: finding.message,
    ...(relatedInformation.length > 0 && { relatedInformation }),
  };
}
