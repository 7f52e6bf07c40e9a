"""The enrich job: from a note, to a site, to its pages, to the passages that bear on the note."""
