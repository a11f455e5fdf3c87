"""What a screen says and offers, on a terminal and in a browser alike. Time is an argument."""
