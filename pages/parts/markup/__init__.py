"""An item's messages as the browser shows them.

All rendered text stands in runs, `<span data-at="12">`, where `data-at` is the run's offset in the stored
text. That lets the browser turn a selection into a span, and lets this package check that rendering has
dropped nothing but markup. What fails the check, or would take too long, is shown as it is stored.
"""
