//! A small Home Assistant stand-in on loopback, for the demo and the offline tests.
