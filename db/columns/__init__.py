"""A whole project read as arrays, for reports. It loads numpy, so the quick commands keep clear of it."""
