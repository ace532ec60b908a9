"""The screens, a function each."""
