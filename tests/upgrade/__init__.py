"""Checks that today's program takes over what earlier releases stored in Consul. See README.md."""
