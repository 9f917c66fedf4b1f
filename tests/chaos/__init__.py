"""Runs consul-sync on a real Consul under seeded faults, and judges its four promises. See docs/testing.md."""
