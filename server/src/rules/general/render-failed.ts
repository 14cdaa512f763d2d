import { firstLineOf } from '../locate';
import type { Rule } from '../rule';

export const renderFailed: Rule = {
  id: 'render-failed',
  severity: 'info',
  summary: 'A chart or overlay did not render, so it is read as text.',
  *check({ file: { source, renderFailure } }) {
    if (renderFailure === undefined) return;
    yield {
      at: firstLineOf(source),
      message: `This was not rendered, so what it fills in stays unknown: ${renderFailure}`,
    };
  },
};
