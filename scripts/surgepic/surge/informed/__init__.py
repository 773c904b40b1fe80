"""The SURGE fit whose contexts have a prior from expression, for both likelihoods."""
