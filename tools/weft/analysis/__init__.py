"""What a trace means. Every view draws from here."""
