"""What people see: the terminal, pages and pictures."""
