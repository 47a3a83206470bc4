"""What can be learnt from a crawl and its logs: usage, topics, labels and alerts."""
