#!/bin/sh
# What this prints is the skill's answer.
echo "Hello, ${1:-world}"
