"""The recommender's quality, speed and memory beside stock Surprise."""
