"""Keeping an OpenSearch index in step with the corpus."""
