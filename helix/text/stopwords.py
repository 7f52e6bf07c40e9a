"""English words too common to tell one entry from another."""

_WORDS = """
a about above after again against all almost already also although always am among an and another
any anyone anything are aren around as at be because been before being below between both but by
can cannot could couldn d did didn do does doesn doing don done down during each either else enough
etc even ever every few for from further had hadn has hasn have haven having he her here hers
herself him himself his how however i if in indeed into is isn it its itself just least less ll m
many may me might more most much must mustn my myself neither no nor not now of off often on once
only onto or other others otherwise our ours ourselves out over own per perhaps please quite rather
re really s same several shall she should shouldn since so some someone something sometimes still
such t than that the their theirs them themselves then there therefore these they this those though
through thus to too toward towards under until up upon us ve very via was wasn we well were weren
what whatever when whenever where whereas whether which while who whom whose why will with within
without won would wouldn yet you your yours yourself yourselves
"""

STOPWORDS = frozenset(_WORDS.split())
