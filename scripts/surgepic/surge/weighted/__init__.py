"""The SURGE fit for counts: the same model, on responses that each have a weight."""
