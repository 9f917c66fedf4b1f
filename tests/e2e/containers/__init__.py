"""Runs consul-sync beside a real Consul, and a real or fake container engine."""
