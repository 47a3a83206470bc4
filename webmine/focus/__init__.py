"""Staying on topic: the thesaurus, how relevant a text is to it, and the strategies that rank links."""
