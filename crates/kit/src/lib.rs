//! What every tool shares: errors, settings, output, storage, the network and name matching.
