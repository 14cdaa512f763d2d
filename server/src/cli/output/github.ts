import type { Finding, Severity } from '../../model/finding';
import { Places } from './places';

const COMMANDS: Readonly<Record<Severity, string>> = {
  error: 'error',
  warning: 'warning',
  info: 'notice',
  hint: 'notice',
};

/** Workflow commands, which GitHub shows on the lines of a pull request. */
export function findingsAsWorkflowCommands(findings: readonly Finding[]): string[] {
  const places = new Places();
  return findings.map((finding) => {
    const { file, line, column, endLine, endColumn } = places.rangeOf(finding);
    // GitHub takes columns only within one line.
    const properties = {
      file,
      line,
      endLine,
      ...(line === endLine && { col: column, endColumn }),
      title: finding.rule,
    };
    const listed = Object.entries(properties).map(
      ([key, value]) => `${key}=${escape(String(value), /[%\r\n:,]/g)}`,
    );
    return `::${COMMANDS[finding.severity]} ${listed.join(',')}::${escape(finding.message, /[%\r\n]/g)}`;
  });
}

function escape(text: string, special: RegExp): string {
  return text.replace(special, (character) => encodeURIComponent(character)).replace(/\p{Cc}/gu, ' ');
}
