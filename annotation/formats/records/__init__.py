"""From rows to items, with their labels and verdicts."""
