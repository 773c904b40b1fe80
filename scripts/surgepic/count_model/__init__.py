"""The model of counts that every scan and fit shares: a log link, and variance mu + phi mu²."""
