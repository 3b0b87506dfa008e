"""What only the study of follow-up needs."""
