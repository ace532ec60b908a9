"""goldlabel beside Label Studio and Potato: the same items, browser and stopwatch, one tool at a time."""
