"""The local web server: reviews, play against agents, and questions about a hand."""
