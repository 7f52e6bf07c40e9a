"""`helix ui`: a local page over the same operations as the tools."""
