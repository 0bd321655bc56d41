"""A real Home Assistant for the live tests and the benchmark."""
