"""Source code as entries see it: fingerprints and symbols."""
