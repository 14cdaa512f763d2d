import { suggestFromDenial } from '../../analysis/suggest/denial';
import { UnusableMessage } from '../../analysis/suggest/denial/denial';
import type { Answers, Question } from '../../analysis/suggest/denial/questions';
import { suggestionAsYaml, summaryOf } from '../../analysis/suggest/write';
import type { Cluster } from '../../model/cluster';

export interface DenialRequest {
  readonly message: string;
  /** To the questions so far, by their keys. */
  readonly answers: Answers;
}

export type DenialReply =
  { readonly questions: readonly Question[] } | { readonly yaml: string } | { readonly problem: string };

export function replyToDenial({ message, answers }: DenialRequest, cluster: Cluster): DenialReply {
  try {
    const result = suggestFromDenial(message, cluster, answers, {});
    if (Array.isArray(result)) return { questions: result };
    const summary = [summaryOf(result), ...result.obstacles].join(' ');
    return result.proposals.length > 0 ? { yaml: suggestionAsYaml(result) } : { problem: summary };
  } catch (error) {
    if (error instanceof UnusableMessage) return { problem: error.message };
    throw error;
  }
}
