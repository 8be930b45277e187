"""What the user is told: verdicts, warnings and listings."""
