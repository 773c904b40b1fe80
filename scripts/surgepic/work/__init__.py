"""The files that jobs pass on under results/work: a writer and a reader for each."""
