"""What the figures share: charts, labels, fonts, layouts and saving."""
