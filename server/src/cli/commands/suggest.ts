import type { Command } from 'commander';

export function addSuggest(program: Command): void {
  void program;
}
