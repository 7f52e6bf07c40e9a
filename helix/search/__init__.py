"""The one ranking, for tools and hooks alike. `ranking.search` is the way in."""
