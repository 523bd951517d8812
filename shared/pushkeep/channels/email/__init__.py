"""The email channel, through SES."""
