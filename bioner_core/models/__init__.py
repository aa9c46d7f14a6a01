"""Models as folders: finding them, their manifests and weights, and the runtimes that run them."""
