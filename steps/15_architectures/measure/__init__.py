"""Measures step 15's four architectures with wrk, and draws the result."""
