"""What all methods share about chromosomes, genes and variants."""
