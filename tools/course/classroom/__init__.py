"""What an instructor needs: the grade sheet and the student handout. See docs/teaching.md."""
