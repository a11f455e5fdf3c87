"""Computer opponents for both seats: pure strategies, and the clients that play them."""
