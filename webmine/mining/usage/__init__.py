"""Access logs to implicit ratings: files, then requests, then page views, then visits."""
