"""Each source's inputs, and the numbers that follow from them."""
