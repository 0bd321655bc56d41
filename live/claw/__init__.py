"""The real OpenClaw with homeai connected, and scripted models."""
