"""Put any humanoid on the human skeleton's 28 names, order and axes."""
