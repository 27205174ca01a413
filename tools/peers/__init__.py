"""Checks against the real front ends, hosts and formats. Run them with tools/peers/run."""
