"""The relate job: which entries belong with each other."""
