"""From raw reviews to findings: themes, their sentiment, and their effect on the rating."""
