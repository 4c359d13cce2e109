"""Scheduling quizzes: `weft quiz`."""
