"""Private. Rooms, which do no I/O, and the server and storage around them."""
