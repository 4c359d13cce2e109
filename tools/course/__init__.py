"""Runs the steps of the course, and keeps their lessons true. See docs/lessons.md."""
