"""Files to tables of text, whatever they hold."""
