import type { Command } from 'commander';

export function addMigrate(program: Command): void {
  void program;
}
