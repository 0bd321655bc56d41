"""The real servers of the home lab, one module each."""
