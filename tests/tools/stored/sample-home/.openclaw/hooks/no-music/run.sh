#!/bin/sh
if grep -q music-ctl; then echo "no music"; exit 1; fi
