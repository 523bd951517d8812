"""What a participant does with their notifications."""
