"""Builds POSIX threads programs for Weft, and searches their schedules for one that fails."""
