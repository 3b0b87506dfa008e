"""What one study alone needs, in a folder that is named as its notebook."""
