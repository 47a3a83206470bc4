"""Trains recommenders on rating exports. Programs start from `recommender.api`."""
