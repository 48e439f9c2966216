"""Write numbers, names and arguments as text, for errors and findings alike."""
