"""What is known of a text by itself: its terms, sentences, category, dates and secrets."""
