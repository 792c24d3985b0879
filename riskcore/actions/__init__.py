"""What a user does, start to finish. The dashboard, the commands and Python all call these."""
