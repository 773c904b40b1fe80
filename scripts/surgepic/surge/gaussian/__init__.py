"""The coordinate ascent for Gaussian noise, with its kernels."""
