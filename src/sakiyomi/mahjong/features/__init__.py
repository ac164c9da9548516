"""What a network sees. Every encoder takes the table and one hand, so none can see a hidden tile."""
