"""From raw reviews to findings: themes, their effects on the rating, and a page."""
