"""What the figures share: style, labels, fonts, layouts and saving."""
