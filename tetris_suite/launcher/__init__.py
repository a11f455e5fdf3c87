"""Starting other processes, and ending them."""
