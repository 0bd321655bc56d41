//! Clients for the servers of a home lab, one module each.
