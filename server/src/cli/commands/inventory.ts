import type { Command } from 'commander';

export function addInventory(program: Command): void {
  void program;
}
