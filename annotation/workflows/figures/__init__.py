"""Agreement, people's quality, samples and estimates."""
