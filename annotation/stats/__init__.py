"""Statistical methods, one a file: arrays in, figures out."""
